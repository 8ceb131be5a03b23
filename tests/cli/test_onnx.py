"""ONNX: graphs, tensors, bodies, functions and damage. test_onnx_shapes.py has the rules."""

import unittest

import numpy as np
from onnx_writer import (BOOL, FLOAT, INT64, Reference, external, function, graph, header, info,
                         model, node, ones, tensor, tensor_type)
from protobuf_writer import Packed, binary
from support import FIXTURES, CliTest

ONNX = FIXTURES / "onnx"


class OnnxTest(CliTest):
    def open(self, *arguments, **options):
        return self.dump(self.write("m/model.onnx", binary(model(*arguments, **options))))


class Graphs(OnnxTest):
    def test_network(self):
        dump = self.dump(ONNX / "cnn.onnx")
        self.assertEqual((dump["format"], dump["version"], dump["warnings"]),
                         ("onnx", "IR 8, opset 18", []))
        self.assertEqual(dump["metadata"], {"producer_name": "fixtures",
                                            "opset_import": {"ai.onnx": 18},
                                            "metadata_props": {"task": "test"}})
        self.assertEqual(len(dump["graphs"][0]["nodes"]), 9)
        self.assertEqual(list(dump.weights("conv")), ["W", "B"])
        self.assertEqual(dump.node("conv")["defaults"], ["group"])
        self.assertEqual(dump.node("norm")["defaults"], ["epsilon"])
        self.assertEqual([dump.shape(name) for name in ("conv", "pool", "flat")],
                         [["batch", 4, 4, 4], ["batch", 4, 2, 2], ["batch", 16]])
        self.assertEqual([dump.tensor(name)["head"] for name in ("zero", "rest")], [[0], [-1]])
        self.assertEqual((dump["parameters"], dump["trainable"], dump["macs"]),
                         (108 + 20 + 80, 108 + 12 + 80, 108 * 16 + 80))

    def test_every_encoding_gives_the_same_model(self):
        expected = self.dump(ONNX / "cnn.onnx").json
        text = (ONNX / "cnn.textproto").read_text()
        for path in (ONNX / "external.onnx", ONNX / "cnn.textproto",
                     self.write("a.txt", "\ufeff# note\r\n" + text.replace("\n", "\r\n")),
                     self.write("no_extension", (ONNX / "cnn.onnx").read_bytes())):
            self.assertEqual(self.dump(path).json, expected, path)

    def test_order_of_nodes_and_listed_weights_and_omitted_inputs(self):
        dump = self.open(graph([node("Clip", "a,,top", "b"), node("Mul", "x,w", "a")],
                               [info("x", [2]), info("w", [2])], ["b"],
                               [ones("w", 2), ones("top")]))
        self.assertEqual([port for port, _ in dump.values("b", "inputs")], ["input", "max"])
        self.assertEqual((dump.shape("b"), len(dump["graphs"][0]["inputs"]), dump["warnings"]),
                         ([2], 1, []))

    def test_stored_shape_is_shown_and_completed(self):
        dump = self.open(graph([node("Mystery", "x", "a", "acme"), node("Relu", "a", "b")],
                               [info("x", [2])], [info("b", ["?", "n"])],
                               extra=[(13, "value_info", info("a", [3, "?"]))]))
        self.assertEqual((dump.shape("a"), dump.shape("b")), ([3, None], [3, "n"]))
        self.assertEqual(dump.node("a")["attributes"], {"domain": "acme"})
        self.assert_warned(dump, "Mystery is not an operator")

    def test_sequences_and_maps(self):
        scores = [(5, "map_type",
                   [(1, "key_type", INT64), (2, "value_type", tensor_type(FLOAT, []))])]
        declared = [(1, "name", "m"),
                    (2, "type", [(4, "sequence_type", [(1, "elem_type", scores)])])]
        dump = self.open(graph([node("SequenceConstruct", "x,x", "s"),
                                node("SequenceAt", "s,i", "e")],
                               [info("x", [2]), info("i", [], INT64), declared]))
        values = {value["name"]: value for value in dump["graphs"][0]["values"]}
        self.assertEqual((values["m"]["type"], values["s"]["type"], values["e"]["dtype"]),
                         ("sequence<map<int64, float32>>", "sequence<float32>", "float32"))


class Bodies(OnnxTest):
    def test_captured_values_are_inputs_of_every_node_around_them(self):
        dump = self.dump(ONNX / "control.onnx")
        self.assertEqual(dump["warnings"], [])
        for name, captured in (("loop", ["flag", "y"]), ("branch", ["next", "y"])):
            self.assertEqual([value["name"] for port, value in dump.values(name, "inputs")
                              if port == "captured"], captured)
        self.assertIn(("shift", "loop"), dump.links())
        self.assertEqual(dump.weights("turn")["B"]["name"], "matrix")
        self.assertEqual(dump.node("leak")["attributes"], {"alpha": "@slope"})
        self.assertEqual((dump["parameters"], dump["macs"]), (16, 3 * 16))

    def test_branches_give_what_they_have_in_common(self):
        branches = {"then_branch": graph([], outputs=["x"]),
                    "else_branch": graph([], outputs=["y"])}
        dump = self.open(graph([node("If", "c", "open", **branches),
                                node("If", "never", "decided", **branches)],
                               [info("c", [], BOOL), info("x", [2, 3]), info("y", [2, 4])],
                               weights=[tensor("never", False)]))
        self.assertEqual((dump.shape("open"), dump.shape("decided")), ([2, None], [2, 4]))

    def test_loop_whose_state_grows_or_that_may_stop(self):
        body = graph([node("Concat", "state,x", "grown", axis=0), node("Not", "go", "stop")],
                     [info("i"), info("go"), info("state")], ["stop", "grown", "x"])
        dump = self.open(graph([node("Loop", "n,,x", "last,all", body=body)], [info("x", [2])],
                               weights=[tensor("n", 5)]))
        self.assertEqual([value["shape"] for _, value in dump.values("last", "outputs")],
                         [[None], [None, 2]])

    def test_scan(self):
        body = graph([node("Add", "sum,row", "next")], [info("sum"), info("row")], ["next", "next"])
        dump = self.open(graph([node("Scan", "s,x", "last,all", body=body, num_scan_inputs=1,
                                     scan_input_axes=[1])], [info("s", [3]), info("x", [3, 7])]))
        self.assertEqual([value["shape"] for _, value in dump.values("last", "outputs")],
                         [[3], [7, 3]])

    def test_each_call_has_its_own_shapes_and_cost(self):
        project = function("Project", "v,w", "r", [
            node("MatMul", "v,w", "p"), node("Concat", "p,p", "r", axis=Reference("along"))],
            along=0)
        dump = self.open(graph([node("Project", "x,a", "one", "local"),
                                node("Project", "x,b", "two", "local", along=1)],
                               [info("x", [2, 3])], weights=[ones("a", 3, 4), ones("b", 3, 5)]),
                         [project])
        self.assertEqual([dump.shape(name) for name in ("one", "two", "p")],
                         [[4, 4], [2, 10], [2, None]])
        self.assertEqual(dump.node("one")["graphs"], dump.node("two")["graphs"])
        self.assertEqual(list(dump.weights("two")), ["w"])
        self.assertEqual((dump.node("one")["macs"], dump["macs"], dump["parameters"]), (24, 54, 27))

    def test_calls_that_never_end_are_not_followed(self):
        doubling = [function(f"F{i}", "v", "r", [node(f"F{i + 1}", "v", "a", "local"),
                                                 node(f"F{i + 1}", "a", "r", "local")])
                    for i in range(50)] + [function("F50", "v", "r", [node("Relu", "v", "r")])]
        main = graph([node("F0", "x", "y", "local")], [info("x", [2])])
        self.assertIsNone(self.open(main, doubling).shape("y"))
        dump = self.open(main, [function("F0", "v", "r", [node("F0", "v", "r", "local")])])
        self.assert_warned(dump, "contains itself")


class Tensors(OnnxTest):
    def test_every_element_type(self):
        dump = self.dump(ONNX / "types.onnx")
        self.assertEqual(dump["warnings"], [])
        heads = {tensor["name"]: tensor["head"] for tensor in dump["tensors"]}
        self.assertEqual([heads.pop(name) for name in ("string", "positions", "coordinates")],
                         [["a", "é"], [0, 5, 7, 0], [0, 5, 7, 0]])
        self.assertEqual(len({tensor["dtype"] for tensor in dump["tensors"]}), 26)
        for name, head in heads.items():
            expected = [[1, 0], [0, 0], [1, 0]] if "COMPLEX" in name else [1, 0, 1]
            self.assertEqual(head, [1, 2, 1] if "E8M0" in name else expected, name)

    def test_long_run_of_varints(self):
        numbers = np.arange(-3000, 3000)
        data = [(5, "int32_data", Packed(numbers.tolist()))]
        found = self.open(graph([], weights=[header("w", 5, [6000]) + data])).tensor("w")
        self.assertEqual((found["head"], found["max"], found["mean"]),
                         ([-3000, -2999, -2998, -2997], 2999, -0.5))
        dump = self.open(graph([], weights=[header("w", 5, [6001]) + data, ones("fine", 1)]))
        self.assertRegex(str(dump.tensor("w")), "fewer values")
        self.assertEqual(dump.tensor("fine")["head"], [1])

    def test_external_data_stays_in_the_folder(self):
        data = np.float32([1, 2, 3, 4, 5, 6]).tobytes()
        outside = self.write("secret", data)
        self.write("m/sub/w.bin", data)
        (self.tmp / "m/link").symlink_to(outside)
        place = {"location": "sub/w.bin"}
        dump = self.open(graph([], weights=[
            external("good", [2], **place), external("tied", [2], **place, offset=0, length=8),
            external("left", [2], **place, offset=8), external("right", [2], **place, offset=12),
            external("past", [2], **place, offset=2**40), external("odd", [2], **place, offset="x"),
            external("up", [2], location="../secret"), external("root", [2], location=outside),
            external("linked", [2], location="link"), external("gone", [2], location="none.bin")]))
        self.assertEqual({item["name"]: item["head"] for item in dump["tensors"] if "head" in item},
                         {"good": [1, 2], "tied": [1, 2]})
        for name in ("left': .*overlap", "right", "past", "odd", "up", "root", "linked", "gone"):
            self.assert_warned(dump, f"tensor '{name}")


class Damage(OnnxTest):
    def test_bad_tensors_cost_only_themselves(self):
        def sparse(name, indices, *dims):
            return (15, "sparse_initializer", [(1, "values", ones(name, 1)), *(
                (3, "dims", size) for size in dims), (2, "indices", tensor("", indices))])

        raw = [(9, "raw_data", b"1234")]
        dump = self.open(graph([], weights=[
            header("short", FLOAT, [2]) + raw, header("huge", FLOAT, [2**62, 8]) + raw,
            header("negative", FLOAT, [-1]) + raw, header("novel", 99, [1]) + raw, ones("fine", 1)],
            extra=[sparse("outside", [4], 4), sparse("vast", [0], 2**50)]))
        self.assertEqual([item["name"] for item in dump["tensors"] if "head" in item], ["fine"])
        for name in ("short", "huge", "negative", "novel", "outside", "vast"):
            self.assert_warned(dump, f"tensor '{name}'")

    def test_undefined_repeated_and_circular_names(self):
        dump = self.open(graph([node("Relu", "ghost", "a"), node("Relu", "a", "a"),
                                node("Relu", "c", "b"), node("Relu", "b", "c")], outputs=["lost"]))
        for pattern in ("'a': nothing defines its input 'ghost'", "'a' is defined more than once",
                        "nothing defines the output 'lost'"):
            self.assert_warned(dump, pattern)

    def test_unfinished_download(self):
        data = (ONNX / "cnn.onnx").read_bytes()
        dump = self.dump(self.write("cut.onnx", data[:data.rindex(b"variance") + 12]))
        self.assertEqual(dump.tensor("kernel")["head"], [0, 1, 2, 3])
        self.assert_warned(dump, "tensor 'variance'")
        self.assert_warned(dump, "not complete")
        self.assert_refused(self.write("stub.onnx", data[:20]), "at byte")

    def test_too_deep(self):
        inner = graph([])
        for _ in range(70):
            inner = graph([node("Loop", "", "y", body=inner)])
        self.assert_refused(self.write("deep.onnx", binary(model(inner))), "limit")


if __name__ == "__main__":
    unittest.main()
