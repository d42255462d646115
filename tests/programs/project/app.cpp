#include <vector>

#include "count.h"

extern "C" int doubled(int number);

int main()
{
    std::vector<int> counts(3);
    for (int &count : counts)
        count = count_to(doubled(5));
    return counts.back() == 10 ? 0 : 1;
}
