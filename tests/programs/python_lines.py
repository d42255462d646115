"""Every kind of control flow. With an argument, prints line_profiler's hits for it."""

import asyncio
import contextlib
import json
import sys
import threading


def loops(count):
    total = 0
    for i in range(count):
        if i % 3 == 0:
            continue
        while total % 5:
            total += 1
        total += max(
            i,
            untouched(i),
        )
    squares = [i * i for i in range(count)]
    return total + sum(i for i in squares)


def untouched(value):
    return value + 1


def recursive(n):
    if n < 2:
        return n
    return recursive(n - 1) + recursive(n - 2)


def generator(count):
    try:
        for i in range(count):
            received = yield i
            if received:
                yield from range(received)
    except KeyError:
        yield -1
    finally:
        untouched(0)


def raising(depth):
    if depth == 0:
        raise ValueError
    with contextlib.nullcontext():
        raising(depth - 1)


def catching():
    for depth in range(5):
        try:
            raising(depth)
        except ValueError:
            untouched(depth)


async def coroutine(count):
    for _ in range(count):
        await asyncio.sleep(0)
    return count


async def gather():
    await asyncio.gather(coroutine(3), coroutine(5))


def work():
    loops(50)
    recursive(10)
    catching()
    steps = generator(9)
    next(steps), steps.send(3), next(steps), next(steps), next(steps), steps.throw(KeyError())
    steps.close()
    list(generator(4))
    asyncio.run(gather())


if len(sys.argv) == 1:
    threads = [threading.Thread(target=work) for _ in range(2)]
    for thread in threads:
        thread.start()
    work()
    for thread in threads:
        thread.join()
else:
    from line_profiler import LineProfiler

    profiler = LineProfiler(loops, recursive, generator, raising, catching, coroutine)
    profiler.runcall(work)
    timings = profiler.get_stats().timings
    print(json.dumps({key[2]: {row[0]: row[1] for row in rows} for key, rows in timings.items()}))
