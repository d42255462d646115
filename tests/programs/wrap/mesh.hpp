// A C++ library with overloads, virtual functions and objects passed by value.
#pragma once

#include <string>
#include <vector>

namespace geo
{

class Mesh
{
  public:
    explicit Mesh(int cells);
    Mesh(const Mesh &) = delete;
    virtual ~Mesh();
    virtual std::string describe(std::string prefix) const;
    double scale(double by);
    int scale(int by);
    void check(int cell) const;
    int size() const
    {
        return static_cast<int>(cells_.size());
    }

  private:
    std::vector<double> cells_;
};

void visit(const Mesh &mesh, int cell);

template <typename T> T norm(T value);

} // namespace geo

extern "C" int mesh_version(void);
