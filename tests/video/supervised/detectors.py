"""ONNX detectors that always give the same answer."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def write_detector(path, *answers, shape=(1, 3, 64, 64), mask=None):
    inputs = [helper.make_tensor_value_info("images", TensorProto.FLOAT, shape)]
    if mask:
        inputs.append(helper.make_tensor_value_info("pixel_mask", TensorProto.INT64, mask))
    nodes, outputs = [], []
    for number, answer in enumerate(answers):
        value = numpy_helper.from_array(np.float32(answer)[None])
        nodes.append(helper.make_node("Constant", [], [f"out{number}"], value=value))
        outputs.append(helper.make_tensor_value_info(f"out{number}", TensorProto.FLOAT, value.dims))
    graph = helper.make_graph(nodes, "detector", inputs, outputs)
    opsets = [helper.make_opsetid("", 18)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)
    return path
