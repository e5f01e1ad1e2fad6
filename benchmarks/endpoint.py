"""The rate of a whole run against a local server with a fixed latency, next to what the concurrency allows.

python benchmarks/endpoint.py [--requests 3200] [--concurrency 32] [--per-image 4] [--latency-ms 100]

The server is a second process. Each image is a 640 x 480 chart, read from its file and sent as a PNG.
"""

import argparse
import asyncio
import json
import random
import socket
import tempfile
import time
from contextlib import suppress
from multiprocessing import Process
from pathlib import Path

from measure import row
from PIL import Image, ImageDraw

from recap_eval import evaluate

BODY = json.dumps({"choices": [{"message": {"content": "Yes"}, "finish_reason": "stop"}]}).encode()


def serve(listener, latency):
    async def handle(reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                if head.startswith(b"GET"):
                    writer.write(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n")
                    continue
                await reader.readexactly(int(head.lower().partition(b"content-length:")[2].split()[0]))
                await asyncio.sleep(latency)
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(BODY), BODY))

    async def forever():
        await (await asyncio.start_server(handle, sock=listener, backlog=1024)).serve_forever()

    asyncio.run(forever())


def write_task(folder, requests, per_image):
    heights = random.Random(0)
    with (folder / "task.jsonl").open("w") as rows:
        for number in range(requests):
            name = f"{number // per_image}.png"
            if number % per_image == 0:
                image = Image.new("RGB", (640, 480), "white")
                for left in range(40, 600, 70):
                    ImageDraw.Draw(image).rectangle((left, heights.randrange(40, 400), left + 50, 440), "teal")
                image.save(folder / name)
            print(json.dumps({"question": f"Is bar {number} tall?", "answer": "yes", "image": name}), file=rows)
    return folder / "task.jsonl"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--requests", 3200), ("--concurrency", 32), ("--per-image", 4), ("--latency-ms", 100)):
        parser.add_argument(name, type=int, default=default)
    given = parser.parse_args()
    latency = given.latency_ms / 1000
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as scratch:
        Process(target=serve, args=(listener, latency), daemon=True).start()
        task = write_task(Path(scratch), given.requests, given.per_image)
        options = {"base_url": f"http://127.0.0.1:{listener.getsockname()[1]}/v1", "batch_size": given.concurrency}
        evaluate("served", task=task, limit=1, out=Path(scratch, "warm"), progress=False, **options)
        start, cpu = time.perf_counter(), time.process_time()
        run = evaluate("served", task=task, out=Path(scratch, "run"), progress=False, **options)
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    note = f"{run.errors} errors, {1000 * cpu / given.requests:.1f} ms of CPU time a request"
    bound = given.requests * latency / given.concurrency
    row(f"An endpoint, {given.requests:,} requests", seconds, "the concurrency's bound", bound, note=note)


if __name__ == "__main__":
    main()
