"""Small files that ask for a great deal are stopped by a limit, within a gigabyte."""

import json
import random
import resource
import unittest

import excess
from support import SANITIZED, CliTest, cap_memory

SHARED_BYTES = [excess.openvino_overlaps, excess.onnx_twins, excess.tfjs_one_shard_again,
                excess.uff_one_blob, excess.pickle_one_buffer, excess.hdf5_deflated_zeros]
REPEATED_TEXT = [excess.keras_long_setting, excess.onnx_long_dimension, excess.uff_long_reference,
                 excess.onnx_one_output_again]
MUCH_MEMORY = [excess.tfjs_strings_again, excess.keras_long_name, excess.pickle_long_path,
               excess.onnx_nodes, excess.openvino_layers, excess.xml_elements, excess.npy_strings,
               excess.uff_nodes, excess.json_objects]


class LimitTest(CliTest):
    def assert_stopped(self, writer, cause):
        with self.subTest(writer.__name__):
            run = self.nnlens("dump", writer(self.tmp), status=2, preexec_fn=cap_memory)
            self.assertRegex(run.stderr, cause)
            self.assertEqual(len(run.stderr.splitlines()), 1)

    def test_tensors_hold_no_more_than_the_files_can(self):
        for writer in SHARED_BYTES:
            with self.subTest(writer.__name__):
                folder = self.tmp / writer.__name__
                folder.mkdir()
                dump = json.loads(self.nnlens("dump", writer(folder)).stdout)
                stored = sum(path.stat().st_size for path in folder.iterdir())
                held = sum(item["bytes"] for item in dump["tensors"] if "absent" not in item)
                self.assertLessEqual(held, (256 << 20) + 100 * stored)
                self.assertGreater(sum(item["bytes"] for item in dump["tensors"]), 3 << 30)
                self.assert_warned(dump, "tensors pass the limit of 256 MiB")

    def test_text_is_not_repeated_without_end(self):
        for writer in REPEATED_TEXT:
            self.assert_stopped(writer, "repeats names and attributes past the limit of 256 MiB")

    @unittest.skipIf(SANITIZED, "every allocation has a block of its own, which takes gigabytes")
    def test_reading_takes_limited_memory(self):
        for writer in MUCH_MEMORY:
            self.assert_stopped(writer, "more memory than the limit of 256 MiB")

    def test_counts(self):
        self.assert_stopped(excess.xml_names, "the limit of 50000 different names")
        self.assert_stopped(excess.xml_namespaces, "the limit of 256 namespaces")
        self.assert_stopped(excess.xml_long_value, "the limit of 10 MB")
        self.assert_stopped(excess.gguf_tensors, "4900000 tensors .* the limit of")
        self.assert_stopped(excess.pickle_marks, "the limit of 5000000 values")
        self.assert_stopped(excess.zip_damaged_members, "the limit of 32 damaged files")
        self.assert_stopped(excess.zip_members, "the limit of 1000000 files")
        self.assert_stopped(excess.zip_hdf5_files, "the limit of 500 HDF5 files")

    def test_a_zip_member_that_understates_its_size(self):
        self.assert_stopped(excess.zip_unstated_size, "unpacks to more than the limit of 256 MiB")

    @unittest.skipIf(SANITIZED, "sanitizers need more address space than that")
    def test_unpacking_takes_little_more_memory_than_its_result(self):
        head = excess.npy_head("|u1", 560 << 20)
        piece = bytes(63 << 10) + random.Random(1).randbytes(1 << 10)
        path = self.write("m.npy.gz", excess.repeated(head, piece, 560))
        self.assertIn("587,202,560", self.nnlens("info", path, preexec_fn=cap_memory).stdout)
        run = self.nnlens("info", path, status=2, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_AS, (400 << 20,) * 2))
        self.assertRegex(run.stderr, "no memory to unpack .* unpack it to disk first")

    def test_a_long_comment_is_not_a_tag(self):
        path = excess.ir(self.tmp, "<!--" + '<layer id="1" name="old"/>' * 9000 + "-->")
        self.assertEqual(self.dump(path)["graphs"][0]["nodes"], [])

    def test_members_of_a_zip_can_be_read_in_any_order(self):
        tensor = self.dump(excess.zip_out_of_order(self.tmp)).tensor("w")
        self.assertEqual((tensor["head"], tensor["zeros"]), ([0, 1, 2, 3], 24))

    def test_bodies_that_share_bodies_are_drawn_only_so_often(self):
        for writer in excess.keras_shared_models, excess.onnx_doubling_functions:
            self.nnlens("render", writer(self.tmp), "-o", self.tmp / "a.svg", preexec_fn=cap_memory)

    def test_a_long_name_is_drawn_only_so_often(self):
        self.nnlens("render", "--expand", excess.onnx_long_name_in_a_function(self.tmp),
                    "-o", self.tmp / "a.svg", preexec_fn=cap_memory)
        self.assertLess((self.tmp / "a.svg").stat().st_size, 256 << 20)

    @unittest.skipIf(SANITIZED, "sanitizers need more address space than that")
    def test_json_without_enough_memory_is_refused_and_not_misread(self):
        keys = {f"k{i}": {"a": [i]} for i in range(150_000)}
        path = excess.keras(self.tmp, [excess.keras_layer("Mine", 1, table=keys)])
        for megabytes in range(150, 230, 13):
            run = self.nnlens(
                "info", path, status=2,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2))
            self.assertIn("out of memory", run.stderr)


if __name__ == "__main__":
    unittest.main()
