"""The package inside a process: imports, memory, threads, exit, and its manual's examples."""

import contextlib
import gc
import os
import re
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from python_samples import SAMPLES, both

import nock

ROOT = Path(__file__).resolve().parents[2]


def run_python(code):
    environment = os.environ | {"PYTHONPATH": str(Path(nock.__file__).parents[1])}
    result = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=120
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()


def test_importing_and_plain_use_load_no_heavy_module():
    heavy = "decimal datetime zoneinfo uuid typing json inspect re numpy pandas pickle pyarrow"
    code = f"""
import sys
before = set(sys.modules)
import nock
nock.compute.sum(nock.table({{"a": [1, 2.5], "b": [["x"], None]}})["a"]).as_py()
print((set(sys.modules) - before) & set({heavy!r}.split()))"""
    assert run_python(code) == "set()"


def test_the_version_and_the_simd_level_are_the_librarys():
    assert f'NOCK_VERSION "{nock.__version__}"' in (ROOT / "include/nock/version.h").read_text()
    code = "import os; os.environ['NOCK_SIMD'] = 'scalar'; import nock; print(nock.simd_level())"
    assert run_python(code) == "scalar"


def test_the_module_keeps_the_librarys_symbols_to_itself():
    import ctypes

    module = ctypes.CDLL(nock._core.__file__)
    assert hasattr(module, "PyInit__core")
    assert not hasattr(module, "nock_version")


def test_the_stub_lists_the_modules_functions():
    stub = (ROOT / "python/nock/_core.pyi").read_text()
    functions = {name for name in dir(nock._core) if name[0].islower()} - {"version"}
    assert set(re.findall(r"^def (\w+)", stub, re.MULTILINE)) == functions


def a_bit_of_everything(columns):
    for values, type in columns:
        array = nock.array(values, type)
        nock.array(array.to_pylist(), type).equals(nock.array(list(array)))
        table = nock.table(nock.table({"x": array}, metadata={"k": "v"}).to_reader())
        repr(table), table.__arrow_c_stream__(), array.__arrow_c_array__(), array.buffers()
        sink = nock.BufferOutputStream()
        with nock.ipc.new_file(sink, table.schema) as writer:
            writer.write(table)
        nock.compute.count(nock.ipc.open_file(sink.getvalue()).read_all()["x"], mode="all")
        for faulty in values, [*values, object()], [object()]:
            with contextlib.suppress(nock.ArrowInvalid):
                nock.array(faulty)
            with contextlib.suppress(nock.ArrowInvalid):
                nock.array(faulty, type)


def test_a_loop_grows_neither_memory_nor_reference_counts():
    columns = [(values, both(sample)[0]) for sample, values in SAMPLES.items()]
    watched = [each for values, type in columns for each in (type, values, *values)]
    watched = [each for each in watched if each is not None and not isinstance(each, int)]
    watched += [nock.Table, nock.Int8Array, nock.Field, nock.ArrowInvalid, NotImplemented]

    def usage(rounds):
        for _ in range(rounds):
            a_bit_of_everything(columns)
        gc.collect()
        sys._clear_type_cache()
        counts = np.array([sys.getrefcount(each) for each in watched])
        return nock.total_allocated_bytes(), counts, sys.getallocatedblocks(), sys.getrefcount(None)

    usage(2)
    before, after = usage(1), usage(10)
    assert after[0] == before[0]
    assert list(after[1]) == list(before[1])
    assert after[2] - before[2] < 10
    assert abs(after[3] - before[3]) < 10


def test_an_owner_lives_until_its_last_user_on_any_thread():
    owner = np.arange(4)
    alive = weakref.ref(owner)
    holder = [pa.array(nock.Array.from_buffers("int64", 4, [None, owner]))]
    del owner
    assert alive() is not None
    thread = threading.Thread(target=holder.clear)
    thread.start()
    thread.join()
    assert alive() is None


def test_waiting_for_input_lets_other_threads_run(tmp_path):
    code = f"""
import os, threading, nock
path = {str(tmp_path / "fifo")!r}
os.mkfifo(path)
table = nock.table({{"n": range(100_000)}})
def write():
    with nock.ipc.new_stream(path, table.schema) as writer:
        writer.write(table)
threading.Thread(target=write).start()
print(nock.ipc.open_stream(path).read_all() == table)"""
    assert run_python(code) == "True"


@pytest.mark.parametrize(
    "leftover",
    [
        "kept = pyarrow.array(over_bytes())",
        "kept = over_bytes().__arrow_c_array__(), reader().__arrow_c_stream__()",
        "kept = pyarrow.RecordBatchReader.from_stream(reader()); kept.read_next_batch()",
        "kept = nock.ipc.new_stream(io.BytesIO(), batch.schema); kept.write(batch)",
        "threading.Thread(target=lambda: [0 for _ in reader() if 0], daemon=True).start()",
    ],
)
def test_the_interpreter_ends_cleanly_with_callbacks_outstanding(leftover):
    code = f"""
import io, itertools, threading, nock
{"import pyarrow" if "pyarrow" in leftover else ""}
batch = nock.record_batch({{"a": [1]}})
over_bytes = lambda: nock.Array.from_buffers("int8", 3, [None, bytearray(3)])
reader = lambda: nock.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch))
{leftover}
print("done")"""
    assert run_python(code) == "done"


def test_a_million_calls_do_not_grow_memory(full):
    """The sanitizer holds freed blocks back, so there only the counts can tell."""
    is_sanitized = "asan" in os.environ.get("LD_PRELOAD", "")
    calls = 1_000_000 if full and not is_sanitized else 20_000 if is_sanitized else 100_000
    code = f"""
import contextlib, datetime, gc, pickle, resource, sys, numpy, nock, nock.compute as pc
numbers, day = numpy.arange(5), datetime.date(2020, 1, 1)
array = nock.array([1, None, 3])
table = nock.table({{"n": array, "s": ["a", "b", None]}})
def fail():
    with contextlib.suppress(ValueError):
        nock.array([300], "int8")
jobs = [
    lambda: nock.array(["a", None]).to_pylist(), lambda: nock.array([day]).to_pylist(),
    lambda: nock.array([[numbers[1]], numbers]), lambda: pc.add(array, 1), lambda: array[1:][1],
    lambda: nock.array(numbers).to_numpy(), lambda: table["s"].to_numpy(), lambda: list(array),
    lambda: table.filter(pc.is_valid(array)).schema.names, lambda: array.cast("float64"),
    lambda: nock.array(numbers, mask=numbers > 2), lambda: pickle.loads(pickle.dumps(array, 5)),
    lambda: table.__arrow_c_stream__(), lambda: pc.equal(table["s"], "a"), fail,
]
def usage(calls):
    for i in range(calls):
        jobs[i % len(jobs)]()
    gc.collect()
    sys._clear_type_cache()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return nock.total_allocated_bytes(), sys.getallocatedblocks(), peak
print(*(after - before for before, after in zip(usage(3000), usage({calls}))))"""
    own_bytes, blocks, kilobytes = map(int, run_python(code).split())
    assert (own_bytes, blocks < 200) == (0, True)
    assert is_sanitized or kilobytes < 256


# Each job would run for hours or for ever.
INTERRUPTED = """
import os, signal, threading, time, nock, nock.compute as pc
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt_soon():
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
def endless(chunk):
    return nock._core.chunked_create(chunk.type, (chunk,) * 100_000)
def is_interrupted(job):
    try:
        interrupt_soon()
        job()
    except KeyboardInterrupt as error:
        return error.__context__ is None
numbers = nock.arange(0, 2_000_000).cast("float64")
"""


def test_ctrl_c_stops_long_work_and_the_next_call_runs(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    code = f"""{INTERRUPTED}
column, other = endless(numbers), endless(pc.add(numbers, 0))
zeros = endless(pc.multiply(numbers, 0))
jobs = [
    lambda: pc.variance(column), lambda: zeros.unique(), lambda: column.equals(other),
    lambda: nock.table({{"k": zeros}}).group_by("k").aggregate([([], "count_all")]),
    lambda: nock.ipc.open_stream({str(tmp_path / "fifo")!r}),
]
print([is_interrupted(job) and pc.count(numbers).as_py() == len(numbers) for job in jobs])"""
    assert run_python(code) == str([True] * 5)


def test_ctrl_c_stops_conversions_that_hold_the_gil():
    code = """
import signal, nock
def handler(*details):
    raise KeyboardInterrupt
class Alarm:
    def __index__(self):
        signal.setitimer(signal.ITIMER_REAL, 0.001)
        return 0
signal.signal(signal.SIGALRM, handler)
row = [None] * 100_000
try:
    nock.array([[Alarm()]] + [row] * 100_000, nock.large_list(nock.int8()))
except KeyboardInterrupt:
    print("stopped")"""
    assert run_python(code) == "stopped"


def test_ctrl_c_spares_other_threads():
    code = f"""{INTERRUPTED}
some, results, is_done = endless(numbers)[: 20 * len(numbers)], set(), threading.Event()
def work():
    while not is_done.is_set():
        results.add(pc.count_distinct(pc.greater(some, 0)).as_py())
thread = threading.Thread(target=work)
thread.start()
print([is_interrupted(lambda: pc.variance(endless(numbers))) for _ in range(3)])
is_done.set()
thread.join()
print(results)"""
    assert run_python(code) == "[True, True, True]\n{2}"


def test_a_programs_own_handler_lets_the_work_finish(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    code = f"""{INTERRUPTED}
path, seen = {str(tmp_path / "fifo")!r}, []
signal.signal(signal.SIGINT, lambda *details: seen.append("signal"))
def write():
    time.sleep(0.05)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(0.05)
    nock.ipc.new_stream(path, nock.schema({{"a": "int8"}})).close()
threading.Thread(target=write).start()
print(nock.ipc.open_stream(path).read_all().column_names, seen)"""
    assert run_python(code) == "['a'] ['signal']"


def test_times_convert_where_their_fields_cannot_be_found_in_memory():
    code = """
import sys
sys.modules["_datetime"] = None
import datetime as dt, nock
zone = dt.timezone(dt.timedelta(hours=-3))
moment = dt.datetime(1969, 1, 2, 3, tzinfo=zone)
values = dt.date(1492, 10, 12), dt.time(1, 2, 3, 4), dt.timedelta(-1, 2, 3), moment
print([nock.array([each]).to_pylist() == [each] for each in values])"""
    assert run_python(code) == str([True] * 4)
