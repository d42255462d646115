/* The Python package of this installation. */
#ifndef PERFD_CLI_ADAPTERS_PYTHON_H
#define PERFD_CLI_ADAPTERS_PYTHON_H

/* The folder for PYTHONPATH, which holds the package and nothing else; free it with g_free. NULL
 * if there is none that the variable can name. */
char *python_package_root(void);

#endif
