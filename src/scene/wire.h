// Scenes and outlines for the page, as typed arrays that it uses in place.
//
// A message is: uint32 N; N bytes of JSON, padded with spaces so that 4 + N is a multiple of 8; and
// the data. All is little-endian. The JSON's "arrays" maps each name to [type, offset, length]:
// the type is "u8", "i32", "u32" or "f64", the offset is in bytes from the start of the data and a
// multiple of 8, and the length is in elements. An index of 0xFFFFFFFF refers to nothing. A `text`
// or `label` is an index s of a string: the UTF-8 bytes from stringStart[s] to stringStart[s + 1]
// of stringBytes.
//
// ---- A scene ----
// JSON: width, height (px), graph, frameCount, unit, fontFamily, fonts [{size, bold}],
// pens [{color, width, dash}], light and dark (["#rrggbb"], by colour; colour 0 is "do not paint"),
// background, labelColor, labelFont, and categoryColors (a colour for each nnl_category).
// Every i32 is a length or position in 1/unit px. Kinds and steps are the enums of scene.h.
//
//   boxRect    i32 x4  x, y, width, height       faceMarks   u32  first mark; one more at the end
//   boxKind    u8      BoxKind                   faceColor   u8   for a box too small to read
//   boxFace    u32                               markKind    u8   MarkKind
//   boxFrame   u32     the box around it         markRect    i32 x4  x, y, width, height
//   boxItem    u32                               markRadius  i32 x2  top corners, bottom corners
//   boxGraph   u32                               markFill    u8   colour
//   boxValue   u32     of an input or output     markStroke  u8   colour
//   itemBox    u32     Scene.item_boxes          markFont    u8
//                                                markText    u32
//                                                markInput   u32  an input of the box's node
//   edgeFrom   u32     box                       linkGraph   u32
//   edgeTo     u32     box                       linkValue   u32
//   edgeLink   u32                               linkEdges   u32  first edge; one more at the end
//   edgePen    u8                                linkLabel   u32
//   edgeSteps  u32     first; one more at end    linkLabelAt i32 x2  start of its baseline
//   stepKind   u8      Step                      stepPoint   i32 x2
//
// Paint the background; the first mark of each box below frameCount; the edges; the links' labels;
// the frames' other marks, which are their titles; the other boxes.
// A box is its face's marks, in order, moved to its x and y. They may reach 8 px outside it.
// An edge is stroked with its pen, and then its arrow is filled with the pen's colour.
// Text is left-aligned and not kerned.
//
// ---- An outline ----
// JSON: graph. The arrays have one element for each item, and are the fields of Item:
//   itemKind, itemCategory, itemWarned u8; itemLabel, itemParent, itemEnd, itemGraph, itemNode,
//   itemTensor, itemCount u32; itemParameters, itemMacs f64; and itemOpen u8, from `open`.
// itemPartial u8 is parameters_partial + 2 * macs_partial. nodeItem u32 is outline_find for each
// node of the graph at the top.
#pragma once

#include "scene/scene.h"

void wire_scene(Out *out, const Scene *scene);
void wire_outline(Out *out, const Outline *outline, const bool *open);
