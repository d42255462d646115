// The library of mesh.hpp, and a program that uses it.
#include "mesh.hpp"

#include <iostream>
#include <memory>
#include <stdexcept>

#ifdef LIBRARY
geo::Mesh::Mesh(int cells) : cells_(cells, 1.5)
{
}

geo::Mesh::~Mesh() = default;

std::string geo::Mesh::describe(std::string prefix) const
{
    return prefix.append(std::to_string(size()));
}

double geo::Mesh::scale(double by)
{
    return cells_[0] *= by;
}

int geo::Mesh::scale(int by)
{
    return size() * by;
}

void geo::Mesh::check(int cell) const
{
    if (cell >= size())
        throw std::out_of_range("no cell " + std::to_string(cell));
}

void geo::visit(const Mesh &mesh, int cell)
{
    mesh.check(cell);
    std::cout << "visited\n";
}

int mesh_version()
{
    return 3;
}
#else
int main()
{
    auto mesh = std::make_unique<geo::Mesh>(2);
    for (int cell = 0; cell < 5; cell++) {
        try {
            geo::visit(*mesh, cell);
        } catch (const std::out_of_range &error) {
            std::cout << error.what() << ' ' << mesh_version() << '\n';
        }
    }
    std::cout << mesh->describe("a prefix too long to be kept in place: ") << mesh->scale(2.5)
              << mesh->scale(2) << '\n';
}
#endif
