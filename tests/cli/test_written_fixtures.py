"""The CNTK and UFF fixtures are what the writers here make. `--write` makes them again."""

import sys
import unittest

import cntk_v1_writer
import cntk_v2_writer
import protobuf_writer
import uff_writer
from support import FIXTURES, CliTest

FILES = {
    "cntk/convnet.dnn": cntk_v1_writer.convnet(),
    "cntk/convnet_version_2.dnn": cntk_v1_writer.convnet(2, "double"),
    "cntk/sparse.dnn": cntk_v1_writer.sparse_network("half"),
    "cntk/convnet.dnn.ckp": cntk_v1_writer.checkpoint(),
    "cntk/recurrent.model": cntk_v2_writer.recurrent(),
    "cntk/recurrent.model.ckp": cntk_v2_writer.trainer_state(),
    "cntk/types.model": cntk_v2_writer.all_types(split=False),
    "cntk/types_split.model": cntk_v2_writer.all_types(split=True),
    "uff/convnet.uff": protobuf_writer.binary(uff_writer.convnet()),
    "uff/convnet.pbtxt": protobuf_writer.text(uff_writer.convnet(skip_long=True)).encode(),
}


class WrittenFixtures(CliTest):
    def test_they_are_current_and_known_by_content(self):
        for name, content in FILES.items():
            with self.subTest(name):
                self.assertEqual((FIXTURES / name).read_bytes(), content)
                self.assertEqual(
                    self.dump(self.write("model.H5", content))["format"], name.split("/")[0]
                )


if __name__ == "__main__" and sys.argv[1:] == ["--write"]:
    for fixture, data in FILES.items():
        (FIXTURES / fixture).write_bytes(data)
elif __name__ == "__main__":
    unittest.main()
