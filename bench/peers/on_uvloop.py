"""The workloads on asyncio with uvloop. harness/programs.hpp gives the protocol.

A loop has one thread, so the number of workers changes nothing.
"""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable

import uvloop

PRODUCERS = 4
QUEUE_CAPACITY = 1024


async def identity(value: int) -> int:
    return value


async def spawn_join(rounds: int, size: int) -> int:
    total = 0
    for _ in range(rounds):
        for task in [asyncio.create_task(identity(i)) for i in range(size)]:
            total += await task
    return total


async def yield_now(rounds: int, size: int) -> int:
    async def keep_yielding() -> int:
        done = 0
        for _ in range(rounds):
            await asyncio.sleep(0)
            done += 1
        return done

    return sum(await asyncio.gather(*(keep_yielding() for _ in range(size))))


async def ping_pong(rounds: int, size: int) -> int:
    loop = asyncio.get_running_loop()
    turns: list[asyncio.Future[None]] = [loop.create_future() for _ in range(size)]

    async def play(side: int) -> int:
        woken = 0
        for _ in range(rounds):
            await turns[side]
            woken += 1
            turns[side] = loop.create_future()
            turns[1 - side].set_result(None)
        return woken

    turns[0].set_result(None)
    return sum(await asyncio.gather(play(0), play(1)))


async def call_soon(rounds: int, size: int) -> int:
    loop = asyncio.get_running_loop()
    finished: asyncio.Future[None] = loop.create_future()
    calls = 0

    def callback(remaining: int) -> None:
        nonlocal calls
        calls += 1
        if remaining > 1:
            loop.call_soon(callback, remaining - 1)
        elif calls == rounds * size:
            finished.set_result(None)

    for _ in range(size):
        loop.call_soon(callback, rounds)
    await finished
    return calls


async def timeout(rounds: int, size: int) -> int:
    async def keep_timing_out() -> int:
        in_time = 0
        for _ in range(rounds):
            in_time += await asyncio.wait_for(asyncio.sleep(0, 1), 10)
        return in_time

    return sum(await asyncio.gather(*(keep_timing_out() for _ in range(size))))


async def cancel_throw(rounds: int, size: int) -> int:
    cancelled = 0
    for _ in range(rounds):
        tasks = [asyncio.create_task(asyncio.sleep(3600)) for _ in range(size)]
        await asyncio.sleep(0)  # One trip through the queue starts them all.
        for task in tasks:
            task.cancel()
        for task in tasks:
            try:
                await task
            except asyncio.CancelledError:
                cancelled += 1
    return cancelled


async def queue(rounds: int, size: int) -> int:
    items: asyncio.Queue[int] = asyncio.Queue(QUEUE_CAPACITY)

    async def produce() -> None:
        for _ in range(rounds):
            for item in range(size // PRODUCERS):
                await items.put(item)

    total = 0
    async with asyncio.TaskGroup() as group:
        for _ in range(PRODUCERS):
            group.create_task(produce())
        for _ in range(rounds * size):
            total += await items.get()
    return total


WORKLOADS: dict[str, Callable[[int, int], Awaitable[int]]] = {
    "spawn_join": spawn_join,
    "yield": yield_now,
    "ping_pong": ping_pong,
    "call_soon": call_soon,
    "timeout": timeout,
    "cancel_throw": cancel_throw,
    "queue": queue,
}


async def print_sample(workload: str, _workers: str, rounds: str, size: str) -> None:
    start = time.perf_counter_ns()
    checksum = await WORKLOADS[workload](int(rounds), int(size))
    print(time.perf_counter_ns() - start, checksum, 0)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        print(*WORKLOADS)
    else:
        uvloop.run(print_sample(*sys.argv[1:]))
