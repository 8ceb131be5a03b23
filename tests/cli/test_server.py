"""The viewer's server, as a client on this machine sees it."""

import http.client
import json
import os
import signal
import socket
import stat
import struct
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, urlsplit

from support import FIXTURES, NNLENS, CliTest

CNN = FIXTURES / "keras" / "cnn.h5"


def weights(value, count=300_000):
    """A safetensors file with one tensor of equal values."""
    entry = {"dtype": "F32", "shape": [count], "data_offsets": [0, 4 * count]}
    header = json.dumps({"w": entry}).encode()
    return struct.pack("<Q", len(header)) + header + struct.pack("<f", value) * count


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.02)
    return result


class Viewer:
    def __init__(self, arguments, environment):
        self.process = subprocess.Popen([NNLENS, "view", *map(str, arguments)], env=environment,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().rstrip("\n")
        parts = urlsplit(self.url)
        self.address, self.root = (parts.hostname, parts.port), parts.path

    def raw(self, path, method="GET", body=None, headers=None):
        connection = http.client.HTTPConnection(*self.address, timeout=60)
        try:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            reply.body = reply.read()
            return reply
        finally:
            connection.close()

    def ask(self, route, method="GET", body=None, headers=None):
        return self.raw(self.root + route, method, body, headers)

    def json(self, route, method="GET", body=None):
        reply = self.ask(route, method, body)
        assert reply.status == 200, reply.body
        return json.loads(reply.body)

    def file(self, stage="ready", index=0):
        """The file's state, once it is at that stage."""
        def reached():
            files = self.json("files")["files"]
            return index < len(files) and files[index]["stage"] == stage and files[index]
        return wait_until(reached)

    def begin_upload(self, size):
        client = socket.create_connection(self.address, timeout=60)
        client.sendall(f"POST {self.root}files?name=a HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                       f"Content-Length: {size}\r\n\r\n".encode())
        return client

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        _, errors = self.process.communicate(timeout=60)
        return self.process.returncode, errors


class ServerTest(CliTest):
    def start(self, *arguments, port=("--port", 0), **variables):
        self.uploads = self.tmp / "uploads"
        self.uploads.mkdir(exist_ok=True)
        environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        viewer = Viewer([*arguments, *port], {**environment, "TMPDIR": self.uploads, **variables})
        self.addCleanup(self.assert_stops_cleanly, viewer)
        return viewer

    def assert_stops_cleanly(self, viewer):
        if viewer.process.returncode is None:
            status, errors = viewer.stop()
            self.assertEqual(status, 0, errors)

    def kept_copies(self, viewer):
        """The status of each upload that the server has open."""
        copies = []
        for link in Path(f"/proc/{viewer.process.pid}/fd").iterdir():
            try:
                if os.readlink(link).startswith(str(self.uploads)):
                    copies.append(link.stat())
            except FileNotFoundError:
                pass  # a connection that has just closed
        return copies


class Starting(ServerTest):
    def test_prints_an_address_on_loopback_with_a_fresh_token(self):
        first, second = self.start(CNN), self.start(CNN)
        self.assertRegex(first.url, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertNotEqual(first.root, second.root)

    def test_takes_another_port_if_the_usual_one_is_busy(self):
        first, second = self.start(port=()), self.start(port=())
        self.assertNotEqual(first.address, second.address)
        self.assertEqual(second.ask("").status, 200)

    def test_a_chosen_port_that_is_busy_is_an_error(self):
        port = self.start().address[1]
        self.assertRegex(self.nnlens("view", "--port", port, status=2).stderr, f"port {port}: ")

    def test_bad_files_and_options_are_one_line(self):
        for arguments, cause in [([self.tmp / "gone.h5"], "gone.h5"),
                                 ([self.write("empty.h5", "")], "empty"),
                                 ([CNN, "--color", "red"], "red"),
                                 ([CNN, "--graph", "9"], "graph"),
                                 ([CNN, "--verbosity", "loud"], "verbosity"),
                                 ([CNN, "--port", "65536"], "port")]:
            with self.subTest(cause):
                run = self.nnlens("view", "--no-browser", *arguments, status=2)
                self.assertRegex(run.stderr, rf"\Annlens: .*{cause}.*\n\Z")

    def test_opens_the_browser_only_with_a_display(self):
        browser = self.write("browser", f'#!/bin/sh\necho "$1" >> {self.tmp}/opened\n')
        browser.chmod(0o700)
        self.start(BROWSER=browser).stop()
        self.start("--no-browser", BROWSER=browser, DISPLAY=":9").stop()
        viewer = self.start(BROWSER=browser, DISPLAY=":9")
        opened = self.tmp / "opened"
        [given] = wait_until(lambda: opened.exists() and opened.read_text()).splitlines()
        self.assertNotIn(viewer.root, given)
        self.assertEqual(viewer.raw(urlsplit(given).path).getheader("Location"), viewer.root)
        if os.geteuid() == 0:
            # A socket belongs to whoever made it.
            os.seteuid(65534)
            try:
                self.assertEqual(viewer.raw(urlsplit(given).path).status, 403)
            finally:
                os.seteuid(0)


class Refusing(ServerTest):
    def setUp(self):
        super().setUp()
        self.viewer = self.start(CNN)
        self.viewer.file()

    def test_a_missing_or_wrong_token(self):
        root = self.viewer.root
        wrong = root[:-2] + ("0" if root[-2] != "0" else "1") + "/"
        for path in ["/", "/files", wrong, wrong + "files", root[:-2] + "/", root[:-1] + "0/",
                     "/x" + root, "/files?token=" + root[1:-1]]:
            with self.subTest(path):
                self.assertEqual(self.viewer.raw(path).status, 403)
        self.assertEqual(self.viewer.raw("/files?name=a", "POST", b"data").status, 403)

    def test_a_foreign_host_or_origin(self):
        port = self.viewer.address[1]
        for name, value in [("Host", "example.org"), ("Host", f"example.org:{port}"),
                            ("Host", "127.0.0.1.example.org"), ("Host", "localhost.example.org"),
                            ("Host", "192.0.2.1"), ("Host", ""), ("Origin", "null"),
                            ("Origin", "http://example.org"), ("Origin", "http://127.0.0.1:1")]:
            with self.subTest(value):
                self.assertEqual(self.viewer.ask("files", headers={name: value}).status, 403)

    def test_but_not_a_tunnel_from_another_port(self):
        for host in ["localhost:9999", "[::1]:9999"]:
            headers = {"Host": host, "Origin": f"http://{host}"}
            self.assertEqual(self.viewer.ask("files", headers=headers).status, 200)

    def test_paths_of_the_disk(self):
        secret = self.write("secret.txt", "hidden words")
        for path in [f"../../../..{secret}", quote(f"../../..{secret}", safe=""), str(secret),
                     "..%5c..%5csecret.txt", "./files", "files/", "cnn.h5", "main.js"]:
            with self.subTest(path):
                self.assertEqual(self.viewer.ask(path).status, 404)
        # An upload's name is never a path, to read or to write.
        self.viewer.json(f"files?name={quote(str(secret))}", "POST", b"")
        self.assertIn("empty", self.viewer.file("failed", 1)["error"])
        self.assertEqual(secret.read_text(), "hidden words")

    def test_absurd_numbers(self):
        for number in ["-1", "99999", "4294967296", "18446744073709551616", "1e3", "", "x"]:
            for route in ["details?model=0&graph={}", "details?model=0&graph=0&node={}",
                          "details?model=0&graph=0&value={}", "details?model=0&tensor={}"]:
                with self.subTest(route.format(number)):
                    self.assertEqual(self.viewer.ask(route.format(number)).status, 400)
        self.assertEqual(self.viewer.ask("summary?model=99").status, 409)
        self.assertEqual(self.viewer.ask("summary").status, 400)
        self.assertEqual(self.viewer.ask("scene?model=0&graph=99", "POST").status, 400)
        self.assertEqual(self.viewer.ask("scene?model=0", "POST", b"\1" * 999).status, 400)
        self.assertEqual(self.viewer.ask("picture?model=0&format=exe", "POST").status, 400)
        self.assertEqual(self.viewer.ask("changes?model=0").status, 400)
        self.assertEqual(self.viewer.ask("files?file=7", "DELETE").status, 400)
        ranged = self.viewer.ask("scene?model=0", headers={"Range": "bytes=99999999999-1"})
        self.assertEqual(ranged.body, self.viewer.ask("scene?model=0").body)

    def test_absurd_ranges_of_values(self):
        huge = 2 ** 64 - 2
        for route in ["texts", "numbers", "blocks"]:
            start = f"{route}?model=0&tensor=0&height=1&width=1&"
            self.assertEqual(self.viewer.ask(start + "first=0&sizes=2,2&strides=2,1").status, 200)
            for window in [f"first={huge}&sizes=1,1&strides=1,1", "first=-1&sizes=1,1&strides=1,1",
                           f"first=0&sizes={huge},{huge}&strides=1,1",
                           f"first=1&sizes=2,2&strides={huge},{huge}", "first=0&sizes=2&strides="]:
                with self.subTest(start + window):
                    self.assertEqual(self.viewer.ask(start + window).status, 400)

    def test_bodies_that_are_too_large_before_they_are_sent(self):
        for route in ["files?name=a", "scene?model=0"]:
            headers = {"Content-Length": str(1 << 60)}
            self.assertEqual(self.viewer.ask(route, "POST", None, headers).status, 413)
        headers = {"Transfer-Encoding": "chunked"}
        self.assertEqual(self.viewer.ask("files?name=a", "POST", None, headers).status, 411)

    def test_every_reply_has_a_strict_policy(self):
        for reply in [self.viewer.ask(""), self.viewer.ask("layers?model=0"), self.viewer.raw("/")]:
            policy = reply.headers["Content-Security-Policy"]
            self.assertIn("default-src 'none'", policy)
            self.assertIn("frame-ancestors 'none'", policy)
            self.assertNotRegex(policy, r"unsafe|\*|http")
            self.assertEqual(reply.headers["X-Content-Type-Options"], "nosniff")


class Uploading(ServerTest):
    def test_an_upload_is_private_and_gone_when_it_is_closed(self):
        viewer = self.start()
        file = viewer.json("files?name=net.h5", "POST", CNN.read_bytes())
        self.assertEqual(viewer.json(f"summary?model={viewer.file()['model']}")["name"], "net.h5")
        [copy] = self.kept_copies(viewer)
        self.assertEqual((stat.S_IMODE(copy.st_mode), copy.st_nlink), (0o600, 0))
        viewer.json(f"files?file={file}", "DELETE")
        wait_until(lambda: not self.kept_copies(viewer))

    def test_nothing_stays_even_after_a_kill(self):
        viewer = self.start()
        viewer.json("files?name=net.h5", "POST", CNN.read_bytes())
        viewer.stop(signal.SIGKILL)
        self.assertEqual(list(self.uploads.iterdir()), [])

    def test_an_abandoned_upload_is_dropped(self):
        viewer = self.start()
        with viewer.begin_upload(1_000_000) as client:
            client.sendall(bytes(1000))
            wait_until(lambda: self.kept_copies(viewer))
        wait_until(lambda: not self.kept_copies(viewer))
        self.assertEqual(viewer.json("files")["files"], [])

    def test_a_stalled_upload_holds_up_neither_others_nor_the_end(self):
        viewer = self.start(CNN)
        with viewer.begin_upload(1_000_000):
            viewer.file()
            self.assert_stops_cleanly(viewer)


class Sharing(ServerTest):
    def test_fifty_clients_get_the_same_answers_as_one(self):
        viewer = self.start(CNN)
        viewer.file()
        requests = [("scene?model=0", "GET"), ("scene?model=0&names=1", "POST"),
                    ("outline?model=0", "POST"), ("layers?model=0", "GET"),
                    ("search?model=0&query=/conv/", "GET"), ("topology?model=0", "GET"),
                    ("profile?model=0&tensor=0", "GET"), ("npy?model=0&tensor=0", "GET"),
                    ("details?model=0&graph=0&node=1", "GET"),
                    ("picture?model=0&format=svg", "POST"), ("picture?model=0&format=html", "POST")]

        def visit(client):
            file = viewer.json("files?name=w", "POST", weights(client, 4))
            replies = [viewer.ask(*request) for request in requests]
            viewer.json(f"files?file={file}", "DELETE")
            return [(reply.status, reply.body) for reply in replies]

        with ThreadPoolExecutor(50) as pool:
            visits = list(pool.map(visit, range(50)))
        alone = visit(0)
        self.assertEqual({status for status, _ in alone}, {200})
        self.assertTrue(all(answers == alone for answers in visits))


class Changing(ServerTest):
    def count(self, viewer, state):
        return viewer.json(f"details?model={state['model']}&tensor=0")["tensors"]["0"]["count"]

    def test_watch_notices_a_replaced_file_unasked(self):
        path = self.write("w.safetensors", weights(1, 5))
        viewer = self.start(path, "--watch")
        first = viewer.file()
        self.write("new", weights(2, 7)).replace(path)
        wait_until(lambda: viewer.file()["model"] != first["model"])
        self.assertEqual(self.count(viewer, viewer.file()), 7)
        self.assertEqual(viewer.ask(f"summary?model={first['model']}").status, 409)

    def values(self, viewer, model):
        """The distinct values among some from all over the tensor; None if they are refused."""
        reply = viewer.ask(f"numbers?model={model}&tensor=0&first=0&sizes=3000&strides=100")
        return set(memoryview(reply.body).cast("d")) if reply.status == 200 else None

    def test_values_of_a_file_that_was_cut_short_are_refused(self):
        path = self.write("w.safetensors", weights(1))
        viewer = self.start(path)
        model = viewer.file()["model"]
        self.assertEqual(self.values(viewer, model), {1})
        os.truncate(path, 0)
        self.assertEqual(viewer.ask(f"profile?model={model}&tensor=0").status, 409)
        self.write("new", weights(2)).replace(path)
        self.assertEqual(self.values(viewer, viewer.file()["model"]), {2})

    def test_values_are_never_mixed_while_a_checkpoint_is_overwritten(self):
        path = self.write("w.safetensors", weights(1))
        viewer = self.start(path)
        viewer.file()
        last = 8

        def read():
            seen = []
            while {last} not in seen[-1:]:
                seen.append(self.values(viewer, viewer.json("files")["files"][0]["model"]))
            return [values for values in seen if values is not None]

        with ThreadPoolExecutor(3) as pool:
            readers = [pool.submit(read) for _ in range(3)]
            for value in range(2, last + 1):
                content = weights(value)
                # Over the old bytes, or after cutting them away; and with a long stall half way.
                with path.open("r+b" if value % 2 else "wb", buffering=0) as file:
                    file.write(content[:len(content) // 2])
                    time.sleep(0.4 if value < 5 else 0.01)
                    file.write(content[len(content) // 2:])
                time.sleep(0.2)
            for reader in readers:
                self.assertEqual([values for values in reader.result() if len(values) > 1], [])

    def test_the_graph_outlives_a_removed_file_which_may_come_back(self):
        path = self.write("w.safetensors", weights(1, 5))
        viewer = self.start(path)
        first = viewer.file()
        path.unlink()
        self.assertEqual(self.count(viewer, first), 5)
        self.assertEqual(viewer.ask(f"scene?model={first['model']}").status, 200)
        wait_until(lambda: viewer.file("changed")["error"])
        self.write("new", weights(2, 7)).replace(path)
        self.assertEqual(self.count(viewer, viewer.file()), 7)


if __name__ == "__main__":
    unittest.main()
