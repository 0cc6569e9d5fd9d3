"""Time `patcher verify --release` in turn with the default rules and with all of them.

python tests/jvm/benchmark_verify.py [--release VERSION] [--runs N]
"""

import argparse
import resource
import statistics
import subprocess
import sys
import time


def cpu_so_far():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command):
    """Wall time and CPU time in seconds, Maven and the JVMs included."""
    wall, cpu = time.perf_counter(), cpu_so_far()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - wall, cpu_so_far() - cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--release", default="10.5.1")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    verify = [
        sys.executable,
        "-m",
        "patcher",
        "verify",
        "--release",
        args.release,
        "--seed",
        "5EED",
    ]
    commands = {"default": verify, "all": [*verify, "--select", "all"]}

    measure(verify)  # it fills Maven's cache
    rounds = [[measure(command) for command in commands.values()] for _ in range(args.runs)]
    print(f"Medians of {args.runs} rounds on {args.release}. Each ratio is within one round.")
    for index, name in enumerate(commands):
        wall, cpu = (statistics.median(r[index][i] for r in rounds) for i in (0, 1))
        ratios = [statistics.median(r[index][i] / r[0][i] for r in rounds) for i in (0, 1)]
        print(f"{name:7} wall {wall:5.1f} s {ratios[0]:5.2f}x   CPU {cpu:5.1f} s {ratios[1]:5.2f}x")


if __name__ == "__main__":
    main()
