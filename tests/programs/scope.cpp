// The scope guard under exceptions, early returns and static construction.
#include <perfd.h>

#include <cstdio>
#include <stdexcept>
#include <string>

namespace
{

struct global {
    global() noexcept
    {
        PERFD_SCOPE("constructor");
    }
    ~global()
    {
        PERFD_SCOPE("destructor");
    }
} instance;

void throws_when_odd(int i)
{
    PERFD_SCOPE("inner");
    if (i % 2)
        throw std::runtime_error("odd");
}

void rethrows(int i)
{
    // The guard outlives the text of its name.
    const perfd::scope guard((std::string("mid") + "dle").c_str());
    try {
        throws_when_odd(i);
    } catch (...) {
        PERFD_SCOPE("catch");
        throw;
    }
}

} // namespace

int main()
{
    int caught = 0;
    for (int i = 0; i < 10; i++) {
        PERFD_SCOPE("outer");
        try {
            rethrows(i);
        } catch (const std::exception &) {
            caught++;
        }
    }
    std::printf("caught %d\n", caught);
}
