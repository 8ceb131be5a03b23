// XML, through libxml2, as a tree that a reader can take apart while it grows. No DTD or external
// entity is ever read, and a document that declares entities of its own is refused.
#pragma once

#include "base/str.h"

typedef struct {
    const char *name;
    Str value;
} XmlAttribute;

// All text is UTF-8 and terminated.
typedef struct XmlElement {
    const char *tag;
    const XmlAttribute *attributes;
    size_t attribute_count;
    Str text; // trimmed; empty if it has children
    struct XmlElement *parent, *first_child, *next;
} XmlElement;

// Sees each element of one depth once it is complete. Returning true drops the element from the
// tree and reuses its memory, so a long list of records takes no more room than one of them.
typedef bool (*XmlTake)(void *context, const XmlElement *element);

// The root, or null with a message that gives line and column. The root's children have depth 1.
// `take` may be null.
const XmlElement *xml_read(Arena *arena, Str bytes, int take_depth, XmlTake take, void *context,
                           Error *error);

// The root with its attributes and no more, or null if the bytes do not start as XML does.
// Behind a DOCTYPE that xml_read refuses, it has only its tag.
const XmlElement *xml_peek(Arena *arena, Str bytes);

// Each accepts a null element.
static inline bool xml_is(const XmlElement *element, const char *tag) {
    return element && element->tag[0] == tag[0] && strcmp(element->tag, tag) == 0;
}
// The first child with this tag, or null.
const XmlElement *xml_child(const XmlElement *element, const char *tag);
// `data` is null if there is no such attribute.
Str xml_attribute(const XmlElement *element, const char *name);
int64_t xml_int(const XmlElement *element, const char *name, int64_t fallback);

static inline const XmlElement *xml_first(const XmlElement *element) {
    return element ? element->first_child : nullptr;
}

#define xml_each(child, element)                                                                   \
    for (const XmlElement *(child) = xml_first(element); (child); (child) = (child)->next)
