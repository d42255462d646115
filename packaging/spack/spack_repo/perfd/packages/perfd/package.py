"""perfd's recipe for Spack 1.0 or later."""

from pathlib import Path

from spack.package import EnvironmentModifications, depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class Perfd(AutotoolsPackage):  # type: ignore[misc]
    """A live performance monitor for MPI, OpenMP, Kokkos and Python jobs."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("MIT")

    version("main", branch="main")

    variant("mpi", default=True, description="Record MPI calls")
    variant("openmp", default=True, description="Record OpenMP through LLVM's runtime")
    variant("fortran", default=True, description="Compile the Fortran module")
    variant("python", default=True, description="Record Python functions")
    variant("papi", default=True, description="Read hardware counters through PAPI")
    variant("cairo", default=True, description="Draw charts into files")
    variant("libclang", default=False, description="Make wrappers from a library's headers")
    variant("systemd", default=False, description="Install the units of a system service")

    requires("platform=linux", msg="perfd runs only on Linux")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("autoconf", type="build")
    depends_on("automake", type="build")
    depends_on("libtool", type="build")
    depends_on("m4", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.9:", type="build")
    depends_on("cmocka", type="test")

    depends_on("elfutils")
    depends_on("expat")
    depends_on("glib@2.68:")
    depends_on("jansson@2.13:")
    depends_on("libevent@2.1.12:")
    depends_on("libiberty+pic")
    depends_on("libzmq@4.3: +libsodium")
    depends_on("ncurses")
    depends_on("otf2@3:")
    depends_on("pcre2@10.32: +pic")
    depends_on("sqlite@3.36:")
    depends_on("util-linux")
    depends_on("yajl@2.1:")
    depends_on("zlib-api")
    depends_on("zstd@1.4:")

    depends_on("mpi@3.1:", when="+mpi")
    depends_on("llvm-openmp@14:", when="+openmp")
    depends_on("papi@6:", when="+papi")
    depends_on("cairo@1.16: +png +pdf +ft +fc", when="+cairo")
    depends_on("llvm@7: +clang", when="+libclang")
    depends_on("systemd", when="+systemd")

    def configure_args(self) -> list[str]:
        spec = self.spec
        return [
            *self.with_or_without("mpi", activation_value=lambda _: spec["mpi"].mpicc),
            *self.with_or_without(
                "ompt",
                variant="openmp",
                activation_value=lambda _: spec["llvm-openmp"].prefix.include,
            ),
            *self.with_or_without("libclang", activation_value=lambda _: spec["llvm"].prefix),
            *self.with_or_without("papi", activation_value="prefix"),
            *self.with_or_without("cairo"),
            *self.with_or_without("python"),
            *self.with_or_without("systemd"),
            *self.enable_or_disable("fortran"),
            f"PYTHON={spec['python'].command.path}",
        ]

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        env.prepend_path("PYTHONPATH", self.prefix.lib.perfd.python)
