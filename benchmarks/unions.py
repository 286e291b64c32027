"""How often ``decompose`` recovers the count, dimensions and degrees of a random union.

    python benchmarks/unions.py [--first 0] [--count 200] [--outliers 0] [--wide]

Each union has 2 to 5 pieces, and noise of 0, 0.1%, 0.3% or 1% of their size in turn. The bound on the degree is 4.
Wide unions have 4 to 10 columns, dimensions from 0 to 4, and noise of 0 or 0.1%. One in three has shared equations, one
in five has mixed units, and the bound on the degree is 2.
"""

import argparse
import time
from collections import Counter

import algset

NOISES = (0, 0.001, 0.003, 0.01)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="how many unions")
    parser.add_argument("--outliers", type=float, default=0, help="the share of outliers")
    parser.add_argument("--wide", action="store_true", help="unions in 4 to 10 columns")
    arguments = parser.parse_args()

    tried, recovered, seconds = Counter(), Counter(), []
    noises = NOISES[:2] if arguments.wide else NOISES
    for seed in range(arguments.first, arguments.first + arguments.count):
        noise = noises[seed % len(noises)]
        wide = {"columns": 4 + seed % 7, "shared": seed % 3 == 0, "mixed_units": seed % 5 == 0}
        wide = wide if arguments.wide else {}
        data = algset.datasets.random_union(noise=noise, outliers=arguments.outliers, random_state=seed, **wide)
        start = time.process_time()
        result = algset.decompose(data.points, degree=2 if wide else 4)
        seconds.append(time.process_time() - start)
        found = sorted((component.dimension, component.degrees) for component in result)
        truth = sorted(zip(data.dimensions, data.degrees, strict=True))
        tried[noise] += 1
        recovered[noise] += found == truth
        if found != truth:
            missed, extra = Counter(truth) - Counter(found), Counter(found) - Counter(truth)
            print(
                f"seed {seed}, noise {noise}, {', '.join(data.names)}: {[*extra.elements()]} for {[*missed.elements()]}"
            )
    print("\n| Noise | Recovered |\n|---|---|")
    for noise in noises:
        print(f"| {noise:.1%} | {recovered[noise]} of {tried[noise]} |")
    print(f"| all | {recovered.total()} of {tried.total()} |")
    print(f"\nCPU seconds: median {sorted(seconds)[len(seconds) // 2]:.2f}, longest {max(seconds):.1f}")


if __name__ == "__main__":
    main()
