import json
import re
import struct
import unittest
import zlib
from xml.etree import ElementTree

from ir_writer import Net, loop_network, small_network
from support import CliTest

SVG = "{http://www.w3.org/2000/svg}"


def stack(layers):
    net = Net()
    x = net.parameter("x", [1, 4])
    for layer in range(layers):
        for part in "abc":
            x = net.layer(f"layers.{layer}/{part}", "Relu", [x], [[1, 4]])
    net.result(x)
    return net


class RenderTest(CliTest):
    def render(self, net, name, *flags):
        self.last = self.nnlens("render", net.save(self.tmp / "m.xml"), "-o", self.tmp / name,
                                *flags)
        return (self.tmp / name).read_bytes()

    def words(self, net, *flags):
        root = ElementTree.fromstring(self.render(net, "m.svg", *flags))
        return [text.text for text in root.iter(SVG + "text")]

    def geometry(self, net, *flags):
        return json.loads(self.render(net, "m.json", *flags))

    def names(self, net, *flags):
        return [node["name"] for node in self.geometry(net, *flags)["nodes"]]

    def test_svg_has_real_text_that_follows_the_flags(self):
        words = self.words(small_network())
        for word in "Convolution", "4×3×3×3 float16", "5×36 uint8", "= [0, -1]", "?×36":
            self.assertIn(word, words)
        for word, flag in ("Subtract", "--constants"), ("conv", "--names"), ("strides",
                                                                             "--attributes"):
            self.assertNotIn(word, words)
            self.assertIn(word, self.words(small_network(), flag))
        self.assertNotIn("5×36 uint8", self.words(small_network(), "--no-weights"))
        self.assertNotIn("?×36", self.words(small_network(), "--no-shapes"))
        self.assertIn("MACs", self.words(small_network(), "--color", "cost"))

    def test_hostile_text_stays_text(self):
        name = "</text><script>alert('&')</script>\u202e" + "x" * 5000
        net = Net()
        net.result(net.layer(name, "<b>", [net.parameter(name + "!", [1])], [[1]], {"k": name}))
        picture = self.render(net, "m.svg", "--names", "--attributes")
        root = ElementTree.fromstring(picture)
        self.assertEqual({element.tag.removeprefix(SVG) for element in root.iter()},
                         {"svg", "rect", "path", "g", "title", "text"})
        self.assertIn("<b>", [text.text for text in root.iter(SVG + "text")])
        self.assertNotIn("\u202e", picture.decode())
        self.assertLess(float(root.get("width")), 400)

    def test_any_character_can_be_drawn(self):
        net = Net()
        net.parameter("\ufdd0\U0010ffff ა😀层" + "i" * 300, [1])
        self.assertTrue(self.render(net, "m.png").startswith(b"\x89PNG"))
        self.assertTrue(self.render(net, "m.pdf").startswith(b"%PDF"))

    def test_edges_join_the_borders_of_their_boxes(self):
        for flags, (place, size, axis) in (([], ("y", "height", 1)),
                                           (["--horizontal"], ("x", "width", 0))):
            scene = self.geometry(small_network(), *flags)
            self.assertEqual(len(scene["edges"]), 6)
            for edge in scene["edges"]:
                source, target = scene["nodes"][edge["from"]], scene["nodes"][edge["to"]]
                self.assertAlmostEqual(edge["points"][0][axis], source[place] + source[size], 1)
                self.assertAlmostEqual(edge["points"][-1][axis], target[place], 1)

    def test_a_large_model_is_folded_until_it_is_opened(self):
        self.assertLess(len(self.names(stack(300))), 100)
        expanded = self.geometry(stack(300), "--expand")
        self.assertEqual((len(expanded["nodes"]), len(expanded["frames"])), (902, 300))
        opened = self.names(stack(300), "--open", "layers.17")
        self.assertIn("layers.17/b", opened)
        self.assertIn("layers.16", opened)
        self.assertEqual(self.last.stderr, "")
        self.names(stack(300), "--open", "blocks.17")
        self.assertIn("no scope matches 'blocks.17'", self.last.stderr)

    def test_bodies_show_in_place_or_alone(self):
        self.assertIn("turn", self.names(loop_network()))
        alone = self.geometry(loop_network(), "--graph", "2")
        self.assertEqual((len(alone["nodes"]), alone["frames"]), (3, []))

    def test_png_has_the_theme_and_the_size(self):
        scene = self.geometry(small_network())
        for theme, is_light in ("light", True), ("dark", False):
            png = self.render(small_network(), "M.PNG", "--theme", theme)
            self.assertEqual(struct.unpack(">II", png[16:24]),
                             (2 * scene["width"], 2 * scene["height"]))
            first_row = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4:], 4)
            self.assertEqual(first_row[1] > 128, is_light)
            self.assertEqual(self.last.stderr, "")

    def test_a_long_picture_is_scaled_for_png_and_paged_for_pdf(self):
        png = self.render(stack(300), "m.png", "--expand")
        self.assertEqual(struct.unpack(">I", png[20:24]), (32767,))
        self.assertRegex(self.last.stderr, r"scaled down to \d+%")
        height = self.geometry(stack(300), "--expand")["height"]
        pdf = self.render(stack(300), "m.pdf", "--expand")
        pages = [float(size) for size in re.findall(rb"/MediaBox \[ 0 0 \S+ (\S+) \]", pdf)]
        self.assertTrue(pdf.startswith(b"%PDF"))
        if pages:  # newer cairo compresses them
            self.assertLessEqual(max(pages), 14400)
            self.assertAlmostEqual(sum(pages), 0.75 * height, 0)

    def test_an_empty_graph_draws(self):
        for name in "m.svg", "m.png", "m.pdf":
            self.assertTrue(self.render(Net(), name))
        self.assertEqual(self.names(Net()), [])
        self.assertIn("no nodes or tensors to draw", self.last.stderr)

    def test_mistakes_are_named_and_leave_no_file(self):
        model = small_network().save(self.tmp / "m.xml")
        out = self.tmp / "out.svg"
        for arguments, cause in (([], "needs -o"), (["-o", self.tmp / "out.gif"], r"\.svg"),
                                 (["-o", out, "--theme", "pink"], "light or dark"),
                                 (["-o", out, "--color", "age"], "category, parameters"),
                                 (["-o", out, "--graph", "9"], "no graph '9'")):
            self.assertRegex(self.nnlens("render", model, *arguments, status=2).stderr, cause)
        self.assertEqual(sorted(path.name for path in self.tmp.iterdir()), ["m.bin", "m.xml"])


if __name__ == "__main__":
    unittest.main()
