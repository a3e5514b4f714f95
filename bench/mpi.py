"""tau_exec: its start-up, what it adds to an MPI call, and merging the profiles of large jobs."""

from pathlib import Path

from harness import (BUILD, PROGRAMS, ROOT, ROUNDS, Command, Table, build, have, median, ratio,
                     wall_times, workspace)

CALLS = {"rank": "MPI_Comm_rank", "message": "MPI_Irecv, MPI_Send and MPI_Wait, each",
         "allreduce": "MPI_Allreduce", "broadcast": "MPI_Bcast"}


def start_up(table: Table) -> None:
    Path("empty.c").write_text("int main(void) { return 0; }\n")
    build("empty", "empty.c")
    times = wall_times({"plain": Command("./empty"), "exec": Command("tau_exec", "./empty")},
                       rounds=15 * ROUNDS)
    table.add("Empty program, plain", median(times["plain"]) * 1e3, "ms")
    table.add("Empty program under tau_exec", ratio(times["exec"], times["plain"]), "x plain",
              at_most=10)


def nanoseconds(*argv: str, **settings: str) -> dict[str, float]:
    alone = {"OMPI_MCA_btl": "self", "OMPI_MCA_oob_tcp_if_include": "lo"}
    lines = Command(*argv, env=alone | settings).run().output.splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def calls(table: Table) -> None:
    build("calls", PROGRAMS / "mpi_calls.c", compiler="mpicc")
    rounds = [(nanoseconds("./calls"), nanoseconds("tau_exec", "./calls"),
               nanoseconds("tau_exec", "./calls", TAU_COMM_MATRIX="1")) for _ in range(ROUNDS)]
    floor = median([plain["floor"] - plain["rank"] for plain, _, _ in rounds])
    table.add("Floor: two reads of the cycle counter", floor, "ns")
    for kind, title in CALLS.items():
        added = median([timed[kind] - plain[kind] for plain, timed, _ in rounds])
        table.add(title, added / floor, "x floor", at_most=2)
    added = median([matrix["message"] - plain["message"] for plain, _, matrix in rounds])
    table.add(f"{CALLS['message']}, with TAU_COMM_MATRIX", added / floor, "x floor")


def merging(table: Table) -> None:
    build("job", PROGRAMS / "simulated_job.c", ROOT / "runtime/adapters/mpi/bundler.c",
          f"-I{ROOT}", "-D_GNU_SOURCE", BUILD / "obj/libbase.a", f"-L{BUILD}/lib", "-ltaut",
          f"-Wl,-rpath,{BUILD}/lib")
    for ranks in (1000, 10000):
        relay = Command("./job", str(ranks), "bundle").run()
        merge = Command(BUILD / "lib/taut/taut-merge", ".", "bundle").run()
        title = f"Merging {ranks:,} ranks of 500 call paths"
        table.add(f"{title}: relay at rank 0", float(relay.output), "s")
        table.add(f"{title}: relay's memory", relay.peak_bytes / 1e6, "MB")
        table.add(f"{title}: taut-merge", merge.wall, "s")
        table.add(f"{title}: its memory", merge.peak_bytes / 1e6, "MB")
        for name in ("bundle", "tauprofile.xml", "tauprofile.taut"):
            table.add(f"{title}: {name}", Path(name).stat().st_size / 1e6, "MB")


def main() -> None:
    with workspace(), Table("Running without a rebuild") as table:
        start_up(table)
        if have("mpicc") and (BUILD / "lib/taut/libtaut-mpi.so").exists():
            calls(table)
        else:
            table.skip("MPI calls", "built without MPI")
        merging(table)


main()
