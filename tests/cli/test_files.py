"""Folders, archives and side files, and files that are not what their name says."""

import gzip
import io
import os
import shutil
import tarfile
import unittest
import zipfile

from support import FIXTURES, CliTest, cap_memory, zipped

XML = (FIXTURES / "openvino" / "small.xml").read_bytes()
BIN = (FIXTURES / "openvino" / "small.bin").read_bytes()
CNN = FIXTURES / "keras" / "cnn.h5"
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9999\n"


def tarred(members, links=None):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
        for name, target in (links or {}).items():
            info = tarfile.TarInfo(name)
            info.type, info.linkname = tarfile.SYMTYPE, target
            archive.addfile(info)
    return data.getvalue()


class WrappedTest(CliTest):
    def assert_whole(self, path):
        self.assertEqual(self.dump(path).json, self.dump(FIXTURES / "openvino" / "small.xml").json)

    def test_every_wrapping_gives_the_same_model(self):
        members = {"./模型 é/net.bin": BIN, "./模型 é/net.xml": XML, "readme.txt": b"hello",
                   "__MACOSX/模型 é/._net.xml": XML}
        for name, content in [("stored.zip", zipped(members, zipfile.ZIP_STORED)),
                              ("packed.ZIP", zipped(members)),
                              ("plain.tar", tarred(members)),
                              ("no extension", gzip.compress(tarred(members))),
                              ("nested.tar", tarred({"inner.zip": zipped(members)})),
                              ("links.tar", tarred({"a/net.xml": XML, "w": BIN},
                                                   {"a/net.bin": "../w"}))]:
            with self.subTest(name):
                self.assert_whole(self.write(name, content))

    def test_hdf5_in_a_tar_is_not_taken_for_a_user_block(self):
        path = self.write("model.tar", tarred({"cnn.h5": CNN.read_bytes()}))
        self.assertEqual(self.dump(path).json, self.dump(CNN).json)

    def test_a_link_whose_name_leaves_the_archive_is_skipped(self):
        with tarfile.open(self.tmp / "links.tar", "w") as archive:
            archive.add(CNN, "cnn.h5")
            for kind in tarfile.LNKTYPE, tarfile.SYMTYPE:
                link = tarfile.TarInfo("../outside")
                link.type, link.linkname, link.size = kind, "cnn.h5", 0
                archive.addfile(link)
        self.assertEqual(self.dump(self.tmp / "links.tar")["warnings"], [])

    def test_a_gzipped_model_finds_its_side_files(self):
        half = len(XML) // 2
        path = self.write("net.xml.gz", gzip.compress(XML[:half]) + gzip.compress(XML[half:]))
        self.write("net.bin.gz", gzip.compress(BIN))
        self.assert_whole(path)

    def test_a_folder_opens_its_nearest_model(self):
        self.write("train.log", "loss 0.1")
        self.write("export/NET.XML", XML)
        self.write("export/NET.BIN", BIN)
        self.write("export/older/cnn.h5", CNN.read_bytes())
        self.assert_whole(self.tmp)

    def test_several_models_are_named_and_one_can_be_chosen(self):
        path = self.write("two.zip", zipped({"a.xml": XML, "a.bin": BIN, "b.h5": CNN.read_bytes()}))
        self.assert_refused(path, r"several models \(a.xml, b.h5\).*two.zip/a.xml")
        self.assert_whole(path / "a.xml")

    def test_a_cut_archive_keeps_what_it_holds(self):
        whole = zipped({"net.xml": XML, "net.bin": BIN}, zipfile.ZIP_STORED)
        dump = self.dump(self.write("cut.zip", whole[:whole.index(BIN) + len(BIN) // 2]))
        self.assert_warned(dump, "cut.zip is cut off")
        self.assertEqual(dump.tensor("kernel16")["head"], [0, 1, 2, 3])
        self.assertIn("absent", dump.tensor("scales"))
        self.assert_refused(self.write("short.zip", whole[:20]), "cut off")
        self.assert_refused(self.write("short.gz", gzip.compress(XML)[:15]), "cut off")

    def test_a_damaged_header_in_a_tar_costs_only_its_member(self):
        whole = tarred({"net.xml": XML, "notes.txt": b"words " * 500, "net.bin": BIN})
        dump = self.dump(self.write("bad.tar", whole.replace(b"notes.txt", b"n0tes.txt")))
        self.assert_warned(dump, "bad.tar is cut off or damaged")
        self.assertEqual(dump.tensor("kernel16")["head"], [0, 1, 2, 3])

    def test_a_wrong_checksum_gives_no_values(self):
        data = bytearray(zipped({"net.xml": XML, "net.bin": BIN}))
        for header, offset in [(b"PK\3\4", 14), (b"PK\1\2", 16)]:
            data[data.rindex(header) + offset] ^= 1
        dump = self.dump(self.write("bad.zip", bytes(data)))
        self.assert_warned(dump, "net.bin cannot be unpacked.*CRC")
        self.assertIn("absent", dump.tensor("kernel16"))


class ConfinementTest(CliTest):
    def has_values(self, path):
        return "head" in self.dump(path).tensor("kernel16")

    def test_a_link_out_of_the_folder_is_refused(self):
        secret = self.write("model-private/secret", BIN)
        model = self.write("model/net.xml", XML)
        (self.tmp / "model/net.bin").symlink_to(secret)
        for path in [model, model.parent]:
            self.assertFalse(self.has_values(path))
            self.assert_warned(self.dump(path), "net.bin is refused: it is a link")

    def test_a_link_within_the_folder_is_followed(self):
        self.write("weights/v2", BIN)
        (self.tmp / "net.bin").symlink_to("weights/v2")
        self.assertTrue(self.has_values(self.write("net.xml", XML)))

    def test_a_hugging_face_cache_opens(self):
        snapshot = self.tmp / "snapshots" / "main"
        snapshot.mkdir(parents=True)
        for name, blob, content in [("net.xml", "1f", XML), ("net.bin", "2e", BIN)]:
            self.write(f"blobs/{blob}", content)
            (snapshot / name).symlink_to(f"../../blobs/{blob}")
        self.assertTrue(self.has_values(snapshot / "net.xml"))
        self.assertTrue(self.has_values(snapshot))

    def test_a_link_in_an_archive_never_reaches_the_disk(self):
        secret = self.write("secret", BIN)
        for target in [str(secret), "../secret"]:
            archive = self.write("model.tar", tarred({"net.xml": XML}, {"net.bin": target}))
            self.assertFalse(self.has_values(archive))

    def test_a_pipe_does_not_hang(self):
        os.mkfifo(self.tmp / "net.bin")
        self.assert_warned(self.dump(self.write("net.xml", XML)), "not a regular file")
        self.assert_refused(self.tmp / "net.bin", "pipe")

    def test_a_pointer_is_not_read_as_weights(self):
        self.write("net.bin", LFS_POINTER)
        dump = self.dump(self.write("net.xml", XML))
        self.assert_warned(dump, "net.bin is a Git LFS pointer")
        self.assertTrue(all("absent" in tensor for tensor in dump["tensors"]))

    def test_no_output_replaces_a_side_file(self):
        shutil.copy(FIXTURES / "openvino" / "small.bin", self.tmp / "net.bin")
        (self.tmp / "alias.svg").symlink_to("net.bin")
        run = self.nnlens("render", self.write("net.xml", XML), "-o", self.tmp / "alias.svg",
                          status=2)
        self.assertIn("never overwritten", run.stderr)
        self.assertEqual((self.tmp / "net.bin").read_bytes(), BIN)


class RefusalTest(CliTest):
    def test_other_things_are_named(self):
        node = b"\x0a\x01x\x12\x0bPlaceholder"
        graph = b"\x0a" + bytes([len(node)]) + node
        meta_graph = b"\x12" + bytes([len(graph)]) + graph
        for content, cause in [
                (b"", "empty"),
                (b"just some words", "not a model"),
                (bytes(5000), "unfinished download"),
                (LFS_POINTER, "Git LFS pointer"),
                ("\ufeff\n<!-- sign in -->\n<!DOCTYPE html><html>", "web page"),
                ('{"class_name": "Sequential"}'.encode("utf-16"), "UTF-16"),
                ('{"class_name": "Sequential"}'.encode("utf-16-be"), "UTF-16"),
                ('{"a": 1}', "JSON, but not a model"),
                ('{"a": 1,\n "b": ]', "broken JSON at line 2, column 7"),
                ('{"a": [1, 2', "cut off at line 1"),
                (b"\x1c\0\0\0TFL3" + bytes(40), "TensorFlow Lite"),
                (b"ftrt" + bytes(40), "TensorRT"),
                (b"\x80\x02\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19.\x80\x02M\xe9\x03.", "PyTorch"),
                (zipped({"net/data.pkl": b"\x80\x02}.", "net/version": b"3"}), "PyTorch"),
                (graph, "GraphDef"),
                (b"\x08\x01\x12" + bytes([len(meta_graph)]) + meta_graph, "SavedModel"),
                (b"\x08\x04\x12\x05\x0a\x03\x0a\x01x\xa2\x1f\x02\x28\x01", "Core ML"),
                (b"\xfd7zXZ\0" + bytes(40), "xz archive"),
                (zipped({"notes.txt": b"hello"}), "holds no model")]:
            with self.subTest(cause):
                self.assert_refused(self.write("model.h5", content), cause)
        self.assert_refused(self.tmp / "absent.h5", "No such file")

    def test_a_folder_says_what_it_holds_instead(self):
        self.write("repo/config.json", "{}")
        self.write("repo/model.safetensors", LFS_POINTER)
        self.assert_refused(self.tmp / "repo", "model.safetensors: this is a Git LFS pointer")

    def test_limits_are_refused_within_a_gigabyte(self):
        nested = XML
        for _ in range(6):
            nested = zipped({"inner": nested})
        liar = bytearray(zipped({"model.h5": bytes(1000)}))
        liar[22:26] = liar[liar.rindex(b"PK\1\2") + 24:][:3] + b"\x7f"
        liar[liar.rindex(b"PK\1\2") + 27] = 0x7f
        for content in [gzip.compress(bytes(1 << 24)) * 400, nested, bytes(liar), "[" * 100_000,
                        "[" + "{}," * 3_000_000]:
            run = self.nnlens("info", self.write("model", content), status=2, preexec_fn=cap_memory)
            self.assertIn("the limit of", run.stderr)

    def test_a_hostile_file_name_stays_text(self):
        run = self.nnlens("info", self.write("a\x1b[2J\nb", "x"), status=2)
        self.assertNotRegex(run.stderr.rstrip("\n"), "[\x1b\n]")


if __name__ == "__main__":
    unittest.main()
