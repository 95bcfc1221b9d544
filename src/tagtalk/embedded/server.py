"""Serves one GGUF model on a loopback port, until its standard input closes.

It is a process of its own, so that a damaged model or an unsupported processor, which abort
llama.cpp, cannot take the chats down with them. It reads its settings as one line of JSON, and
prints its address as one line.
"""

import json
import os
import sys
import threading

MOST_THREADS = 8  # memory is the limit beyond this


def main() -> None:
    wanted = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    import xllamacpp

    settings = xllamacpp.CommonParams()
    settings.model.path = wanted["weights"]
    threads = _threads()
    if wanted.get("is_encoder"):
        # It works beside the chats, and threads that wait for a busy core waste the others' time.
        threads = max(1, threads // 2)
        settings.embedding = True
        settings.n_batch = settings.n_ubatch = wanted["window"]  # a text is read in one piece
    else:
        settings.slot_save_path = wanted["folder"] + os.sep
    settings.n_ctx, settings.n_parallel = wanted["window"], 1
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = threads
    settings.cache_ram_mib = 0  # there is one prefix, and it stays where it is
    settings.warmup, settings.verbosity = False, 1  # errors only
    # By default the port has no key, and any web page may call it.
    settings.hostnames, settings.api_keys = ["127.0.0.1"], [wanted["key"]]
    settings.cors_origins, settings.ui = "http://tagtalk.invalid", False
    server = xllamacpp.Server(settings)
    print(server.listening_address, flush=True)
    threading.Event().wait()


def _end_with_the_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def _threads() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_THREADS)


if __name__ == "__main__":
    main()
