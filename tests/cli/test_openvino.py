"""OpenVINO IR, from version 10 on and before it."""

import unittest
import zipfile

import numpy as np
from ir_writer import (Net, edge, element, legacy_network, loop_network, packed_network, ramp,
                       small_network)
from support import FIXTURES, CliTest


class IrTest(CliTest):
    def open(self, net, extra=""):
        return self.dump(net.save(self.tmp / "model.xml", extra))

    def ends(self, graph, side):
        return [graph["values"][index] for index in graph[side]]


class Graphs(IrTest):
    def test_layers_become_nodes_and_values(self):
        dump = self.dump(FIXTURES / "openvino" / "small.xml")
        self.assertEqual((dump["format"], dump["version"], dump["warnings"]),
                         ("openvino", "11", []))
        graph = dump["graphs"][0]
        self.assertEqual([(value["name"], value["shape"]) for side in ("inputs", "outputs")
                          for value in self.ends(graph, side)],
                         [("image", ["1..4", 3, 8, 8]), ("logits", [None, 5])])
        self.assertEqual(len(graph["nodes"]), 9)
        self.assertLessEqual({("kernel", "conv"), ("flat", "dense"), ("scale", "dense")},
                             dump.links())
        self.assertEqual([port for port, _ in dump.values("conv", "inputs")], ["data", "weights"])
        self.assertEqual(dump.node("conv")["attributes"]["strides"], [2, 2])
        self.assertIn("dilations", dump.node("conv")["defaults"])
        self.assertNotIn("strides", dump.node("conv")["defaults"])
        self.assertEqual(dump.node("kernel")["attributes"]["rt_info"], {"decompression": True})
        self.assertEqual(dump.tensor("kernel16")["dtype"], "float16")
        self.assertEqual(dump.tensor("target")["head"], [0, -1])

    def test_tokenizer_extension(self):
        net = Net()
        text = net.layer("fold", "CaseFold", [net.parameter("text", [4])], [[4]], opset="extension")
        net.result(net.layer("bpe", "BPETokenizer", [text], [[-1]], opset="extension"))
        dump = self.open(net)
        self.assertEqual((dump["warnings"], dump["macs"]), ([], 0))

    def test_scales_and_literals_are_no_parameters(self):
        dump = self.open(small_network())
        self.assertEqual(dump["parameters"], 4 * 27 + 4 + 5 * 36)
        self.assertEqual(dump["macs"], 4 * 27 * 9 + 5 * 36)

    def test_costs(self):
        for kind, inputs, output, data, macs in (
                ("GroupConvolution", [[1, 4, 5, 5], [2, 3, 2, 3, 3]], [1, 6, 3, 3], {}, 108 * 9),
                ("ConvolutionBackpropData", [[1, 4, 5], [4, 2, 3]], [1, 2, 7], {}, 24 * 5),
                ("MatMul", [[2, 7, 3], [7, 5]], [2, 3, 5], {"transpose_a": "true"}, 30 * 7),
                ("Einsum", [[2, 3], [3, 5]], [2, 5], {"equation": "ab,bc->ac"}, 30),
                ("GRUSequence", [[1, 9, 3], [1, 2, 4], [1], [2, 12, 3], [2, 12, 4]], [1, 2, 9, 4],
                 {}, 9 * 2 * 12 * 7),
                ("ScaledDotProductAttention", [[1, 2, 5, 8], [1, 2, 7, 8], [1, 2, 7, 4]],
                 [1, 2, 5, 4], {}, 2 * 5 * 7 * 12)):
            with self.subTest(kind):
                net = Net()
                net.layer("op", kind, [net.parameter("x", shape) for shape in inputs], [output],
                          data)
                self.assertEqual(self.open(net)["macs"], macs)

    def test_lone_bias_embedding_and_statistics_are_parameters(self):
        net = Net()
        x = net.layer("embed", "Gather", [net.const("table", ramp(9, 2)), net.parameter("ids", [1]),
                                          net.const("axis", np.int64(0))], [[1, 2]])
        x = net.layer("norm", "BatchNormInference",
                      [x] + [net.const(name, ramp(2)) for name in "gbmv"], [[1, 2]])
        x = net.layer("dense", "MatMul", [x, net.const("w", ramp(2, 1))], [[1, 1]])
        net.layer("shift", "Add", [x, net.const("bias", ramp(1))], [[1, 1]])
        dump = self.open(net)
        self.assertEqual((dump["parameters"], dump["trainable"]), (29, 25))
        self.assertEqual(dump.node("embed")["category"], "embedding")

    def test_order_of_layers_and_ids_of_ports_do_not_matter(self):
        net = small_network()
        expected = self.open(net)
        net.layers.reverse()
        text = net.xml().replace('port id="0"', 'port id="90"').replace('port="0"', 'port="90"')
        dump = self.dump(self.write("model.xml", text))
        self.assertEqual((dump.links(), dump["parameters"], dump["warnings"]),
                         (expected.links(), expected["parameters"], []))
        self.assertEqual(dump.values("conv", "inputs")[1][1]["name"], "kernel")

    def test_a_port_without_dimensions_is_a_scalar_only_if_it_must_be(self):
        net = Net()
        row, anything = net.parameter("row", [-1], "?"), net.parameter("any", [], "...")
        axes = net.const("axes", np.int64([0]))
        total = net.layer("total", "ReduceSum", [row, axes], [[]])
        net.layer("twice", "Add", [total, total], [[]])
        net.layer("mixed", "Add", [total, anything], [[]])
        net.layer("squeezed", "Squeeze", [row], [[]])
        net.layer("reshaped", "Reshape", [total, row], [[]])
        net.layers.reverse()
        dump = self.open(net)
        self.assertEqual([dump.shape(name)
                          for name in ("total", "twice", "mixed", "squeezed", "reshaped")],
                         [[], [], None, None, None])

    def test_tensor_names(self):
        net = Net()
        x = net.parameter("Parameter_1", [1], names=r"x[0\,1],,other")
        net.layer("a <b> & \"é\"", "relu", [x], [[1]])
        dump = self.open(net)
        value = dump.values("a <b> & \"é\"", "inputs")[0][1]
        self.assertEqual(value["name"], "x[0,1]")
        self.assertEqual(value["attributes"],
                         {"layer": "Parameter_1", "names": ["x[0,1]", "other"]})
        self.assertEqual(dump["warnings"], [])

    def test_escaped_control_character_does_not_spoil_the_file(self):
        dump = self.open(small_network(), '<rt_info><token value="a&#27;b&#10;&amp;"/></rt_info>')
        self.assertEqual(dump["metadata"], {"token": "ab\n&"})

    def test_state_is_paired_by_variable(self):
        net = Net()
        reads = [net.layer(f"read{i}", "ReadValue", [], [[1]], {"variable_id": i}) for i in (0, 1)]
        for i in (1, 0):
            net.layer(f"write{i}", "Assign", [reads[i]], [[1]], {"variable_id": i})
        self.assertEqual([node["partner"] for node in self.open(net)["graphs"][0]["nodes"]],
                         [3, 2, 1, 0])

    def test_metadata(self):
        dump = self.open(small_network(), """
            <rt_info><MO_version value="2023.10"/><info name="a b" value="7"/>
              <nncf><mode value="int4"/><skip value="x"/><skip value="y"/></nncf></rt_info>
            <meta_data><cli><unset unset_cli_parameters="batch, scale"/></cli></meta_data>
            <quantization_parameters><config> {'a': 1} </config></quantization_parameters>""")
        self.assertEqual(dump["metadata"], {
            "MO_version": "2023.10", "a b": 7, "nncf": {"mode": "int4", "skip": ["x", "y"]},
            "cli": {"unset": "batch, scale"}, "quantization_parameters": {"config": "{'a': 1}"}})

    def test_extension_keeps_its_ports_and_is_not_taken_for_a_standard_operation(self):
        net = Net()
        net.layer("mine", "MatMul", [net.parameter("x", [2])], [[3]], {"id": "007"}, opset="acme")
        dump = self.open(net)
        self.assertEqual(dump.node("mine")["category"], "custom")
        self.assertEqual(dump.node("mine")["attributes"], {"id": "007", "opset": "acme"})
        self.assertEqual(dump.shape("mine"), [3])


class Bodies(IrTest):
    def test_nested_bodies(self):
        dump = self.dump(FIXTURES / "openvino" / "loop.xml")
        self.assertEqual(dump["warnings"], [])
        self.assertEqual([graph["name"] for graph in dump["graphs"]],
                         ["test", "body", "then_body", "else_body"])
        self.assertEqual((dump.node("loop")["graphs"], dump.node("branch")["graphs"]),
                         ([1], [2, 3]))
        attributes = dump.node("loop")["attributes"]
        self.assertEqual(attributes["port_map"], {
            "inputs": [{"from": "x", "to": "state"}],
            "outputs": [{"from": "branch", "to": "loop"},
                        {"from": "branch", "to": "loop:1", "axis": 0},
                        {"from": "go_on", "purpose": "execution_condition"}]})
        self.assertEqual(attributes["back_edges"], [{"from": "branch", "to": "state"}])
        self.assertEqual(dump.node("branch")["attributes"]["else_port_map"], {
            "inputs": [{"from": "mix", "to": "b"}],
            "outputs": [{"from": "negate", "to": "branch"}]})
        self.assertEqual(dump.weights("turn")["B"]["head"], [0, 1, 2, 3])
        self.assertEqual(dump["parameters"], 32)

    def test_trip_count_holds_only_if_nothing_can_stop_the_loop(self):
        self.assertEqual(self.open(loop_network())["macs"], 7 * 16)
        self.assertEqual(self.open(loop_network(condition=False))["macs"], 0)

    def test_inputs_of_a_body_are_in_the_order_of_its_node(self):
        net = Net()
        body = net.body()
        ends = [body.result(body.parameter(name, [1])) for name in ("second", "first")]
        port_map = "".join(element("input", external_port_id=1 - i, internal_layer_id=end - 1)
                           + element("output", external_port_id=3 - i, internal_layer_id=end)
                           for i, end in enumerate(ends))
        net.layer("swap", "TensorIterator", [net.parameter(name, [1]) for name in "ab"], [[1], [1]],
                  inside=element("port_map", port_map) + element("body", body.graph()))
        graph = self.open(net)["graphs"][1]
        self.assertEqual([value["name"] for side in ("inputs", "outputs")
                          for value in self.ends(graph, side)], ["first", "second"] * 2)

    def test_broken_port_map(self):
        text = loop_network().xml().replace('"2" internal_layer_id="0"',
                                            '"9" internal_layer_id="77"')
        dump = self.dump(self.write("model.xml", text))
        self.assert_warned(dump, "'loop': its port_map names layer 77")
        self.assert_warned(dump, "'loop': its port_map names input 9")

    def test_too_deep(self):
        inside = ""
        for _ in range(70):
            inside = f'<layers><layer id="0" type="Loop"><body>{inside}</body></layer></layers>'
        self.assert_refused(self.write("deep.xml", f'<net version="11">{inside}</net>'), "limit")


class Weights(IrTest):
    def test_packed_types(self):
        dump = self.dump(FIXTURES / "openvino" / "packed.xml")
        self.assertEqual({tensor["dtype"]: tensor["head"] for tensor in dump["tensors"]}, {
            "uint1": [1, 1, 0, 1], "uint2": [3, 2, 1, 0], "uint4": [1, 2, 3], "int4": [-1, 7],
            "nf4": [-1, 1], "float4_e2m1": [-6, -0.5], "uint3": [0, 5, 2, 7],
            "uint6": [1, 18, 35, 52], "float8_e4m3fn": [448], "float8_e5m2": [-2],
            "float8_e8m0": [2], "bfloat16": [1.5], "string": ["a", "", "éz"]})

    def test_order_within_a_byte_follows_the_writer(self):
        for release, i4, u2 in (("2023.1.0-12185", [7, -1], [0, 1, 2, 3]),
                                ("2023.2.0-13089", [-1, 7], [0, 1, 2, 3]),
                                ("2025.3.0-19807", [-1, 7], [3, 2, 1, 0])):
            dump = self.open(packed_network(),
                             element("rt_info", element("Runtime_version", value=release)))
            self.assertEqual([dump.tensor(name)["head"] for name in ("i4", "u2", "nf4")],
                             [i4, u2, [-1, 1]], release)

    def test_an_old_model_that_was_compressed_later(self):
        nncf = element("nncf", element("weight_compression", element("mode", value="int4_sym")))
        dump = self.open(packed_network(), element(
            "rt_info", element("Runtime_version", value="2023.1.0-12185") + nncf))
        self.assertEqual([dump.tensor(name)["head"] for name in ("i4", "u2")],
                         [[-1, 7], [3, 2, 1, 0]])

    def test_shared_bytes_are_one_tensor_for_each_shape(self):
        net = Net()
        place = net.store(ramp(4))
        for name, shape in (("a", [4]), ("b", [4]), ("c", [2, 2])):
            net.layer(f"use_{name}", "Add",
                      [net.parameter("x", shape), net.raw(name, "f32", shape, place)], [shape])
        dump = self.open(net)
        self.assertEqual([tensor["name"] for tensor in dump["tensors"]], ["a", "c"])
        value = dump.values("use_b", "inputs")[1][1]
        self.assertEqual((value["name"], value["tensor"]), ("b", 0))

    def test_odd_offset_past_4_gib(self):
        net = Net()
        net.raw("far", "f32", [2], {"offset": 2**32 + 3, "size": 8})
        path = net.save(self.tmp / "model.xml")
        with open(self.tmp / "model.bin", "wb") as weights:
            weights.seek(2**32 + 3)
            weights.write(np.float32([1.5, -2]).tobytes())
        self.assertEqual(self.dump(path).tensor("far")["head"], [1.5, -2])

    def test_every_way_in_gives_the_same_model(self):
        net = small_network()
        expected = self.open(net).json
        self.write("b/NET.BIN", net.weights)
        self.write("c/graph.bin", net.weights)
        with zipfile.ZipFile(self.tmp / "all.zip", "w") as archive:
            archive.writestr("ir/model.xml", net.xml())
            archive.writestr("ir/model.bin", bytes(net.weights))
        for path in (self.tmp / "model.bin", self.tmp / "all.zip",
                     self.write("b/NET.XML", "\ufeff" + net.xml().replace("\n", "\r\n")),
                     self.tmp / "b", self.tmp / "b/NET.BIN",
                     self.write("c/graph.txt", net.xml().encode("utf-16")),
                     self.write("c/graph", "\n  " + net.xml())):
            self.assertEqual(self.dump(path).json, expected, path)

    def test_without_the_bin_there_are_shapes_and_one_warning(self):
        path = self.write("model.xml", small_network().xml())
        dump = self.dump(path)
        self.assertEqual(len(dump["warnings"]), 1)
        self.assert_warned(dump, "model.bin is missing")
        self.assertEqual((dump.tensor("kernel16")["shape"], dump["parameters"]),
                         ([4, 3, 3, 3], 292))
        self.write("model.bin",
                   "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
        self.assert_warned(self.dump(path), "model.bin is a Git LFS pointer")
        self.assertNotIn("head", self.dump(path).tensor("kernel16"))


class Legacy(IrTest):
    def test_blobs_have_their_shapes(self):
        for version in (2, 6, 7):
            dump = self.open(legacy_network(version))
            self.assertEqual(dump["warnings"], [])
            self.assertEqual({tensor["name"]: tensor["shape"] for tensor in dump["tensors"]}, {
                "conv/weights": [6, 2, 3, 1], "conv/biases": [6], "state": [1, 2],
                "gru/weights": [6, 7], "gru/biases": [8], "fc/weights": [3, 2], "fc/biases": [3]})
            self.assertEqual((dump["parameters"], dump["macs"]), (101, 36 * 5 + 6 * 42 + 6))

    def test_ends_of_the_graph_and_of_a_body(self):
        dump = self.dump(FIXTURES / "openvino" / "legacy.xml")
        self.assertEqual([[value["name"] for value in self.ends(graph, side)]
                          for graph in dump["graphs"] for side in ("inputs", "outputs")],
                         [["data"], ["fc"], ["gru:in0", "gru:in1"], ["gru"]])
        self.assertEqual(dump.node("rnn")["attributes"]["back_edges"],
                         [{"from": "gru", "to": "gru:in1"}])
        self.assertEqual(dump.node("act")["caption"], "tanh")

    def test_unusual_blobs(self):
        net = Net(4)
        x = net.parameter("data", [1, 4, 2, 2])
        window = {"output": 2, "kernel": "1,1"}
        net.layer("up", "Deconvolution", [x], [[1, 2, 2, 2]], window, net.blobs(weights=ramp(8)))
        net.layer("odd", "Convolution", [x], [[1, 2, 2, 2]], window, net.blobs(weights=ramp(9)))
        net.layer("bits", "BinaryConvolution", [x], [[1, 2, 2, 2]], window,
                  net.blobs(weights=b"\x03"))
        net.layer("fixed", "FullyConnected", [x], [[1, 1]], precision="Q78", inside=(
            element("fc_data", out__size=1) + element("weights",
                                                      **net.store(np.int16([384] * 16)))))
        dump = self.open(net, element("pre-process", element("channel", element(
            "mean", **net.store(ramp(4))), id=0)))
        self.assertEqual([(tensor["shape"], tensor["head"]) for tensor in dump["tensors"]],
                         [([4, 2, 1, 1], [0, 1, 2, 3]), ([9], [0, 1, 2, 3]),
                          ([2, 4, 1, 1], [1, 1, 0, 0]), ([1, 16], [1.5] * 4), ([4], [0, 1, 2, 3])])

    def test_memory_is_a_pair(self):
        net = Net(5)
        x = net.layer("read", "Memory", [], [[1]], {"id": "m", "index": 1})
        net.layer("write", "Memory", [x], [], {"id": "m", "index": 0})
        self.assertEqual(self.open(net).node("read")["partner"], 1)


class Damage(IrTest):
    def test_edges_that_lead_nowhere_name_the_layer(self):
        net = Net()
        x = net.parameter("x", [1])
        for name in ("a", "b", "c"):
            net.layer(name, "ReLU", [[1]], [[1]])
        net.layer("fine", "ReLU", [x], [[1]])
        net.edges += [edge(50, 0, 1, 0), edge(0, 9, 2, 0), edge(4, 1, 60, 0), edge(0, 0, 4, 0)]
        dump = self.open(net)
        for pattern in ("'a': .* from layer 50", "'b': .* port 9 of 'x'", "'c': no edge",
                        "'fine': .* to layer 60", "'fine': more than one edge"):
            self.assert_warned(dump, pattern)
        self.assertEqual(len(dump["warnings"]), 5)
        self.assertEqual(dump.values("fine", "inputs")[0][1]["name"], "x")

    def test_bad_constants_cost_only_themselves(self):
        net = Net()
        place = net.store(ramp(2))
        net.raw("good", "f32", [2], place)
        net.raw("past", "f32", [2], {"offset": 4, "size": 8})
        net.raw("short", "f32", [3], place)
        net.raw("huge", "f32", [2**62, 8], place)
        net.raw("negative", "f32", [1], {"offset": -4, "size": 4})
        net.raw("novel", "f5", [2], place)
        net.raw("text", "string", [2], place)
        dump = self.open(net)
        self.assertEqual([tensor["name"] for tensor in dump["tensors"] if "head" in tensor],
                         ["good"])
        for pattern in ("'past': .*past the end of model.bin", "'short'", "'huge'", "'negative'",
                        "'novel'", "'text'"):
            self.assert_warned(dump, pattern)

    def test_repeated_id(self):
        net = Net()
        net.layer("first", "ReLU", [net.parameter("x", [1])], [[1]])
        net.layers.append('<layer id="1" name="second" type="ReLU"/>')
        self.assert_warned(self.open(net), "'second' has id 1, which 'first' has")

    def test_broken_xml_gives_line_and_column(self):
        text = small_network().xml()
        broken = self.write("model.xml", text.replace('name="conv"', "name=conv"))
        self.assert_refused(broken, r"line 6, column 20: broken XML")
        self.assert_refused(self.write("model.bin", b"1234"), r"model.xml: line 6, column 20")
        for end in (700, text.index("</edges>")):
            self.assert_refused(self.write("cut.xml", text[:end]),
                                r"line \d+, column \d+: .*cut off")
        self.assert_refused(self.write("bytes.xml", text.encode().replace(b"conv", b"\xff")),
                            "line 6")

    def test_entities_are_never_fetched(self):
        secret = self.write("secret.dtd", '<!ENTITY name "secret">')
        net = '<net version="11"><layers><layer id="0" name="&name;" type="ReLU"/></layers></net>'
        for doctype, cause in ((f'[<!ENTITY name SYSTEM "{secret}">]', "DOCTYPE"),
                               ('[<!ENTITY name "aaaa">]', "DOCTYPE"),
                               (f'SYSTEM "{secret}"', "'name' not defined")):
            self.assert_refused(self.write("model.xml", f"<!DOCTYPE net {doctype}>{net}"), cause)

    def test_limits(self):
        many = " ".join(f'a{i}="1"' for i in range(300_000))
        spaces = " ".join(f'xmlns:a{i}="b"' for i in range(300))
        self.open(small_network(), element("rt_info", element("line", value="=" * 50_000)))
        for inside in ("<a>" * 300 + "</a>" * 300, f"<a {many}/>", f"<a {spaces}/>"):
            self.assert_refused(self.write("big.xml", f'<net version="11">{inside}</net>'), "limit")


if __name__ == "__main__":
    unittest.main()
