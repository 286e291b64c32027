"""What ``decompose`` costs on a Dask cluster with less memory than the points take, and so what a billion would cost.

    python benchmarks/cluster.py [--millions 160] [--memory 600] [--compare]

Two worker processes on this machine make the chunks anew whenever they are read: a torus and a cylinder with noise
0.01 and 1% of outliers, and a sphere with one row in a thousand. The time to make them is measured and left out.
The bytes sent are those of the whole machine, which must be otherwise idle.
"""

import argparse
import time
from uuid import uuid4

import dask.array as da
import numpy as np
import psutil
from distributed import Client, LocalCluster, get_worker

import algset

CHUNK = 10**6
WORKERS = 2


def chunk(block_id: tuple[int, ...] = (0, 0)) -> np.ndarray:
    start, rng = time.thread_time(), np.random.default_rng(block_id[0])
    around, across = rng.random((2, CHUNK), np.float32) * np.float32(2 * np.pi)
    ring, half = 3 + np.cos(across), CHUNK // 2
    points = np.column_stack([ring * np.cos(around), ring * np.sin(around), np.sin(across)]).astype(float)
    points[half:] = np.column_stack([around / np.pi * 5 - 5, 1.5 * np.cos(across), 1.5 * np.sin(across)])[half:]
    points[::100] = rng.uniform(-5, 5, (CHUNK // 100, 3))
    directions = rng.normal(size=(CHUNK // 1000, 3))
    points[1::1000] = [0, 3, 2] + directions / np.linalg.norm(directions, axis=1, keepdims=True)
    points += 0.01 * rng.standard_normal(points.shape, np.float32)
    get_worker().log_event(
        "chunks", {"seconds": time.thread_time() - start, "memory": psutil.Process().memory_info().rss}
    )
    return points


def generated(chunks: int) -> da.Array:
    return da.map_blocks(chunk, chunks=((CHUNK,) * chunks, (3,)), meta=np.empty((0, 0)), name=uuid4().hex)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--millions", type=int, default=160, help="millions of points, at most 200")
    parser.add_argument("--memory", type=int, default=600, help="each worker's limit, in MB")
    parser.add_argument("--compare", action="store_true", help="also decompose the same points in memory")
    arguments = parser.parse_args()
    if not 1 <= arguments.millions <= 200:
        parser.error("--millions must be from 1 to 200: the scheduler keeps only a thousand events.")

    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": arguments.memory * 10**6}
    with LocalCluster(n_workers=WORKERS, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        algset.decompose(generated(WORKERS))
        points, seen = generated(arguments.millions), len(client.get_events("chunks"))
        before = time.perf_counter(), time.process_time(), client.run(time.process_time), psutil.net_io_counters()
        result = algset.decompose(points)
        after = time.perf_counter(), time.process_time(), client.run(time.process_time), psutil.net_io_counters()
        reads = [event for _, event in client.get_events("chunks")[seen:]]
        gathered = points.compute() if arguments.compare else None

    assert before[2].keys() == after[2].keys(), "A worker was restarted."
    work = sum(after[2].values()) - sum(before[2].values()) - sum(read["seconds"] for read in reads)
    passes, scale = len(reads) / arguments.millions, 1e9 / len(points)
    moved = after[3].bytes_sent - before[3].bytes_sent
    size, largest = points.nbytes / 1e9, max(read["memory"] for read in reads)
    print(f"| | {len(points):,} points, measured | 1,000,000,000 points, in proportion |\n|---|---|---|")
    print(f"| Size | {size:.2f} GB | {size * scale:.0f} GB |")
    print(f"| Passes | {passes:.2g} | {passes:.2g} |")
    print(f"| Read by the workers | {passes * size:.1f} GB | {passes * size * scale:.0f} GB |")
    print(f"| Sent between processes | {moved / 1e6:.0f} MB | at most {moved * scale / 1e6:,.0f} MB |")
    print(f"| CPU of the workers | {work:.0f} s | {work * scale / 60:.0f} min |")
    print(f"| CPU of the client and scheduler | {after[1] - before[1]:.0f} s | |")
    if gathered is not None:
        start = time.process_time()
        algset.decompose(gathered)
        print(f"| CPU for the same points in memory | {time.process_time() - start:.0f} s | |")
    print(f"| Largest worker seen | {largest / 1e6:.0f} of {arguments.memory} MB | |")
    found = ", ".join(f"{component.shape and component.shape.kind} ({component.count:,})" for component in result)
    print(f"\nFound in {after[0] - before[0]:.0f} s: {found}, and {result.outliers:,} outliers.")


if __name__ == "__main__":
    main()
