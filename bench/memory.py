"""How much memory a job takes, and how fast memory lets it go."""

import ctypes
import gc
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa

import nock
from paths import BUILD_DIR
from real_data import flights, scratch


def status_bytes(name):
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


def peak_of(job):
    """By how many bytes resident memory rises at most while the job runs."""
    gc.collect()
    nock.default_memory_pool().release_unused()
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # starts the high-water mark anew
    before = status_bytes("VmRSS")
    job()
    return max(0, status_bytes("VmHWM") - before)


def process_peak(*command):
    """The peak of resident memory of a program, in MB."""
    # A child's peak starts from its parent's, so a small process stands between.
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", launcher, *command])) * 1024 / 1e6


def command_peak(*arguments):
    return process_peak(BUILD_DIR / "bin" / "nock", *arguments)


def peak_of_conversion(path):
    peak = command_peak("convert", path, "-o", os.devnull, "--format", "arrows")
    return f"{peak:.0f} MB for {os.path.getsize(path) / 1e6:.0f} MB"


def peaks_of_conversion(path, write):
    """For a file of the flights, and for ten times as many, which `write` puts in its format."""
    larger = scratch("ten times" + os.path.splitext(path)[1])
    write(pa.concat_tables([flights()] * 10), larger)
    peaks = [peak_of_conversion(each) for each in (path, larger)]
    os.remove(larger)
    return " and ".join(peaks) + " of flights"


def regions_of(arrays):
    return {buffer.address: buffer.size for array in arrays for buffer in array.buffers() if buffer}


def plain_pass(inputs, result):
    """A job that reads the bytes of `inputs`, and writes as many as are new in `result`."""
    run = ctypes.CDLL(str(BUILD_DIR / "lib" / "libplain_pass.so")).plain_pass
    run.argtypes = (ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
    read = regions_of(inputs)
    made = regions_of(result.chunks if isinstance(result, pa.ChunkedArray) else [])
    output = nock.allocate_buffer(sum(size for at, size in made.items() if at not in read))
    regions = np.array([(output.address, output.size), *read.items()], dtype=np.int64)
    return lambda alive=output: run(regions.ctypes.data, len(regions), nock.cpu_count())
