// Hot functions of many shapes, each beside a cold one with nearly its name.
static volatile long sink;

namespace geo
{
template <class T> T twice(T x)
{
    sink = 1;
    return x + x;
}
void scale(int)
{
    sink = 1;
}
void scale(double)
{
    sink = 2;
}
struct Vector {
    int operator[](int i) const
    {
        return sink = i;
    }
    int operator()(int i)
    {
        return sink = i;
    }
    int operator*(int i)
    {
        return sink = i;
    }
    int operator*=(int i)
    {
        return sink = i;
    }
};
} // namespace geo

void plain(const char *)
{
    sink = 1;
}
void plainer()
{
    sink = 1;
}

int main()
{
    geo::Vector vector;
    for (int i = 0; i < 20000; i++) {
        geo::twice(i);
        geo::scale(i);
        sink = vector[i] + vector(i) + vector * 2;
        plain("");
    }
    geo::twice(1.0);
    geo::scale(1.0);
    vector *= 2;
    plainer();
}
