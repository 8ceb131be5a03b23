"""Every format, as people really have its files: renamed, re-saved, zipped, or not there at all."""

import os
import struct
import unittest
import zipfile

from support import FIXTURES, CliTest, Pipe, zipped

# The model's file, and then its side files.
MODELS = [
    ["keras/k2.h5"], ["keras/k3.keras"], ["keras/k3.json"], ["keras/k3.weights.h5"],
    ["keras/k2.pkl"], ["keras/keras_metadata.pb"],
    ["keras/tfjs/model.json", "keras/tfjs/weights.bin"],
    ["keras/shards/model.weights.json", "keras/shards/model_00000.weights.h5",
     "keras/shards/model_00001.weights.h5"],
    ["hickle/state.hkl"], ["hdf5/newest.h5"], ["numpy/array.npy"], ["numpy/weights.npz"],
    ["numpy/state5.pkl"], ["numpy/state.joblib"], ["gguf/blocks.gguf"],
    ["cntk/convnet.dnn"], ["cntk/recurrent.model"], ["uff/convnet.uff"], ["uff/convnet.pbtxt"],
    ["openvino/small.xml", "openvino/small.bin"], ["onnx/cnn.textproto"],
    ["onnx/external.onnx", "onnx/external.data"],
    ["safetensors/model.safetensors.index.json", "safetensors/model-00001-of-00002.safetensors",
     "safetensors/model-00002-of-00002.safetensors"],
]
# These find their side files by their own name.
NUMBERED = ["gguf/split-00001-of-00002.gguf", "gguf/split-00002-of-00002.gguf"]
TEXT = (".json", ".xml", ".pbtxt", ".textproto")
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9999\n"
APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        " + bytes(200)
NOT_UTF8 = os.fsdecode(b"mod\xe8le")


def files_of(model):
    return {(FIXTURES / path).name: (FIXTURES / path).read_bytes() for path in model}


def zips_of(files):
    def under(folder):
        return {folder + name: content for name, content in files.items()}

    mac = {"my model/": b"", "my model/.DS_Store": b"\0\0\0\1Bud1", **under("my model/"),
           **{f"__MACOSX/my model/._{name}": APPLE_DOUBLE for name in files}}
    windows = zipped({**under("mod?le\\"), "mod?le\\desktop.ini": b"[.ShellClassInfo]"}, system=0)
    return {"macOS": zipped(mac, stream=Pipe),
            "Windows": windows.replace(b"mod?le\\", b"mod\x8ale\\"),
            "zip64": zipped(files, zip64=True),
            "streamed": zipped(files, zipfile.ZIP_STORED, Pipe, zip64=True),
            "long comment": zipped(files, zipfile.ZIP_STORED, Pipe, comment=b"licence " * 4000),
            "split marker": b"PK00" + zipped(files),
            "bzip2": zipped(files, zipfile.ZIP_BZIP2)}


class ModelsTest(CliTest):
    def place(self, folder, files):
        """Gives the path of the first."""
        return [self.write(f"{folder}/{name}", content) for name, content in files.items()][0]

    def each(self, models):
        """The files, and what they give when they are clean."""
        for number, model in enumerate(models):
            self.tmp /= str(number)
            files = files_of(model)
            yield files, self.dump(self.place("clean", files)).json
            self.tmp = self.tmp.parent

    def assert_same(self, path, clean):
        with self.subTest(ascii(str(path))):
            self.assertEqual(self.dump(path).json, clean)


class SameResultTest(ModelsTest):
    def test_names(self):
        for files, clean in self.each(MODELS):
            name, *sides = files
            for new in name.upper(), "no extension", "wrong.tflite", "模型 (1).é", NOT_UTF8 + ".h5":
                renamed = {new: files[name], **{side: files[side] for side in sides}}
                if name.endswith(".xml"):
                    renamed[os.path.splitext(new)[0] + ".bin"] = renamed.pop(sides[0])
                self.assert_same(self.place(f"my {NOT_UTF8} {new}", renamed), clean)

    def test_text_from_a_windows_editor(self):
        for files, clean in self.each(model for model in MODELS if model[0].endswith(TEXT)):
            name = next(iter(files))
            files[name] = b"\xef\xbb\xbf\r\n" + files[name].replace(b"\n", b"\r\n") + b"\r\n\r\n"
            self.assert_same(self.place("saved", files), clean)

    def test_zips(self):
        # An array in a zip is an .npz file.
        for files, clean in self.each(m for m in [*MODELS, NUMBERED] if m != ["numpy/array.npy"]):
            for writer, content in zips_of(files).items():
                self.assert_same(self.write(f"{writer} {next(iter(files))}.zip", content), clean)

    def test_a_read_only_folder_from_a_mac(self):
        for files, clean in self.each([*MODELS, NUMBERED]):
            path = self.place("folder", {**files, **{"._" + name: APPLE_DOUBLE for name in files}})
            for item in [*path.parent.iterdir(), path.parent]:
                item.chmod(0o555 if item.is_dir() else 0o444)
            before = path.parent.stat().st_mtime_ns
            self.assert_same(path.parent, clean)
            self.assertEqual(path.parent.stat().st_mtime_ns, before)


class NotTheFileTest(ModelsTest):
    def side_files(self):
        for files, clean in self.each(model for model in [*MODELS, NUMBERED] if len(model) > 1):
            yield files, list(files)[-1], clean

    def assert_without_values(self, path, clean, cause):
        dump = self.dump(path)
        self.assert_warned(dump, cause)
        self.assertLess(sum("head" in tensor for tensor in dump["tensors"]),
                        sum("head" in tensor for tensor in clean["tensors"]))

    def test_a_side_file_that_is_something_else_is_named(self):
        for files, side, clean in self.side_files():
            for content, cause in (LFS_POINTER, "Git LFS"), ("<!DOCTYPE html>" * 999, "web page"):
                path = self.place("other", {**files, side: content})
                self.assert_without_values(path, clean, cause)

    def test_a_side_file_that_is_still_being_downloaded_is_named(self):
        for files, side, clean in self.side_files():
            whole = files.pop(side)
            for tool, state in [("Chrome", {side + ".crdownload": whole[:10]}),
                                ("Firefox", {side: b"", side + ".part": whole[:10]}),
                                ("aria2", {side: bytes(len(whole)), side + ".aria2": b"\0\1"})]:
                path = self.place(tool, {**files, **state})
                self.assert_without_values(path, clean, "is an unfinished download")

    def test_no_link_leads_out_of_the_folder(self):
        for files, side, clean in self.side_files():
            secret = self.write(f"secret/{side}", files.pop(side))
            path = self.place("linked", files)
            (path.parent / side).symlink_to(secret)
            self.assert_without_values(path, clean, "refused: it is a link")

    def test_no_name_leads_out_of_the_folder(self):
        for files, side, clean in self.side_files():
            name = next(iter(files))
            if side.encode() not in files[name]:
                continue
            # Of the same length, which a protocol buffer needs.
            for way in "../", "..\\", "/":
                outside = way + side[len(way):]
                self.write(side[len(way):], files[side])
                changed = files[name].replace(side.encode(), outside.replace(
                    "\\", "\\\\" if name.endswith(".json") else "\\").encode())
                path = self.place("named", {**files, name: changed})
                self.assert_without_values(path, clean, "refused: it is not inside")

    def test_utf16_is_named_or_read(self):
        for files, clean in self.each(model for model in MODELS if model[0].endswith(TEXT)):
            name = next(iter(files))
            path = self.place("wide", {**files, name: files[name].decode().encode("utf-16")})
            if name.endswith(".xml"):
                self.assert_same(path, clean)
            else:
                self.assert_refused(path, "UTF-16")

    def test_half_a_download_never_passes_for_whole(self):
        # All that is read of the metadata lies in its first half.
        for files, _ in self.each(m for m in MODELS if m != ["keras/keras_metadata.pb"]):
            name = next(iter(files))
            half = files[name][:len(files[name]) // 2]
            for new, content in [(name, half), (name, half.ljust(len(files[name]), b"\0")),
                                 (name + ".part", half)]:
                if content.endswith(bytes(1000)) and name.endswith(".gguf"):
                    continue  # only weights are lost, and zeros are valid weights
                with self.subTest(name=new, size=len(content)):
                    run = self.nnlens("dump", self.place("half", {new: content, **{
                        side: files[side] for side in files if side != name}}), status=None)
                    self.assertRegex(run.stdout + run.stderr,
                                     "cut off|unfinished download|past the end")

    def test_an_encrypted_zip_is_named(self):
        data = bytearray(zipped(files_of(MODELS[0])))
        for at in 6, data.rindex(b"PK\1\2") + 8:
            data[at:at + 2] = struct.pack("<H", 1)
        self.assert_refused(self.write("locked.zip", bytes(data)), "encrypted")


if __name__ == "__main__":
    unittest.main()
