/* An anomaly model. One that is read must read again once it has been written. */
#include "lib/anomaly/learned/model.h"
#include "tests/fuzz/daemon/targets.h"

bool fuzz_model(struct input input)
{
    struct error err;
    g_autofree char *text = fuzz_text(input);
    struct model *model = model_parse(text, "input", &err);
    if (!model)
        return false;
    g_autofree char *written = model_text(model);
    struct model *again = model_parse(written, "copy", &err);
    fuzz_require(again, "reading a model back", &err);
    model_destroy(again);
    model_destroy(model);
    return true;
}
