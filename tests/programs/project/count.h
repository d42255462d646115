#ifndef COUNT_H
#define COUNT_H

#ifdef __cplusplus
extern "C" {
#endif

int count_to(int limit);

#ifdef __cplusplus
}
#endif

#endif
