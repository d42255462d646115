/* What `perfctl run` sends to other nodes. An input is its content, which is packed here. */
#include <zstd.h>

#include "cli/launchers/launcher.h"
#include "cli/launchers/parcel.h"
#include "tests/fuzz/perfctl/targets.h"

bool fuzz_parcel(struct input input)
{
    const size_t room = ZSTD_compressBound(input.size);
    g_autofree guchar *packed = g_malloc(room);
    g_autofree char *text =
        g_base64_encode(packed, ZSTD_compress(packed, room, input.bytes, input.size, 1));
    g_autofree char *name = g_strconcat(launcher_srun.parcel, "_0", NULL);
    g_autofree char *value = g_strconcat(name, "=1.", text, NULL);
    struct parcel parcel;
    putenv(value); /* setenv would keep every value for ever; receiving takes this one out */
    const bool is_taken = parcel_receive(&parcel);
    parcel_clear(&parcel);
    return is_taken;
}
