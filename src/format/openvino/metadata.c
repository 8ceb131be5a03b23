// <meta_data>, <rt_info> and the other trees of plain data.
#include "format/openvino/ir.h"

static Attr read_tree(Ir *ir, const XmlElement *element);

// The entries of a tree are called by their `name`, if they have one, else by their tag.
static Str key_of(const XmlElement *element) {
    Str name = xml_attribute(element, "name");
    const XmlElement *name_element =
        xml_is(element, "layer") ? xml_child(element, "name") : nullptr;
    return name.data ? name : name_element ? name_element->text : str(element->tag);
}

// Entries with one key become a list, so that keys stay unique.
static Attr merged_map(Ir *ir, const AttrVec *entries) {
    Arena *arena = ir->builder->arena;
    if (entries->count < 2) {
        return attr_map(arena, entries->items, entries->count);
    }
    Map by_key = {};
    AttrVec *groups = NEW_ARRAY(ir->scratch, AttrVec, entries->count);
    size_t count = 0;
    for (size_t i = 0; i < entries->count; i++) {
        void **slot = map_slot(ir->scratch, &by_key, str(entries->items[i].name));
        *slot = *slot ? *slot : &groups[count++];
        vec_push(ir->scratch, (AttrVec *)*slot, entries->items[i]);
    }
    Attr *items = NEW_ARRAY(arena, Attr, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = groups[i].items[0];
        if (groups[i].count > 1) {
            for (size_t k = 0; k < groups[i].count; k++) {
                groups[i].items[k].name = nullptr;
            }
            items[i] =
                attr_named(items[i].name, attr_list(arena, groups[i].items, groups[i].count));
        }
    }
    return (Attr){.kind = NNL_MAP, .count = (uint32_t)count, .items = items};
}

static void add_entry(Ir *ir, AttrVec *entries, const XmlElement *element) {
    vec_push(ir->scratch, entries,
             attr_named(builder_intern(ir->builder, key_of(element)), read_tree(ir, element)));
}

// "2023.10" is no number.
static Attr read_leaf(Ir *ir, const XmlElement *element, Str text) {
    bool is_version = strcasestr(key_of(element).data, "version");
    return is_version ? attr_string(ir->builder->arena, text) : ir_value(ir, text);
}

static Attr read_tree(Ir *ir, const XmlElement *element) {
    bool is_flag = xml_is(element, "attribute");
    Str value = xml_attribute(element, xml_is(element, "unset") ? "unset_cli_parameters" : "value");
    size_t plain = 1 + (xml_attribute(element, "name").data != nullptr) + is_flag;
    if (value.data && !element->first_child && element->attribute_count <= plain) {
        return read_leaf(ir, element, value);
    }
    AttrVec entries = {};
    ir_add_attributes(ir, &entries, element, is_flag ? "name version" : "name");
    xml_each(child, element) {
        if (!xml_is(element, "layer") || !xml_is(child, "name")) {
            add_entry(ir, &entries, child);
        }
    }
    if (entries.count == 0 && (is_flag || element->text.size > 0)) {
        return is_flag ? attr_bool(true) : read_leaf(ir, element, element->text);
    }
    if (element->text.size > 0) {
        vec_push(ir->scratch, &entries, attr_named("text", read_leaf(ir, element, element->text)));
    }
    return merged_map(ir, &entries);
}

void ir_add_runtime_info(Ir *ir, AttrVec *map, const char *name, const XmlElement *owner) {
    const XmlElement *info = xml_child(owner, "rt_info");
    if (xml_first(info)) {
        vec_push(ir->scratch, map,
                 attr_named(builder_intern(ir->builder, str(name)), read_tree(ir, info)));
    }
}

void ir_read_metadata(Ir *ir, const XmlElement *root) {
    AttrVec entries = {};
    ir_add_attributes(ir, &entries, root, "name version");
    xml_each(section, root) {
        if (xml_is(section, "rt_info") || xml_is(section, "meta_data")) {
            xml_each(child, section) {
                add_entry(ir, &entries, child);
            }
        } else if (!xml_is(section, "layers") && !xml_is(section, "edges")) {
            add_entry(ir, &entries, section);
        }
    }
    Attr merged = merged_map(ir, &entries);
    attr_each(entry, &merged) {
        builder_metadata(ir->builder, entry->name, *entry);
    }
}

// From "2023.2.0-13089-cfd42bd2cb0-releases/2023/2".
static int64_t release_of(Str version) {
    Str year_text = STR("");
    Str minor_text = STR("");
    int64_t year = 0;
    int64_t minor = 0;
    bool is_release = str_split(&version, '.', &year_text) && str_to_int(year_text, &year) &&
                      str_split(&version, '.', &minor_text) && str_to_int(minor_text, &minor) &&
                      year >= 2018 && year <= 9999 && minor >= 0 && minor < 100;
    return is_release ? year * 100 + minor : 0;
}

int64_t ir_writer_release(const Ir *ir) {
    // The first two are the converter's, which made the constants. The last is that of whatever
    // saved the model last, and saving copies their bytes as they are.
    static const char *const keys[] = {"Runtime_version", "MO_version", "OpenVINO Runtime"};
    Attr metadata = attr_map_of(&ir->builder->metadata);
    if (attr_get(attr_get(&metadata, "nncf"), "weight_compression")) {
        return 0; // NNCF packed the weights later, in today's order, and left the versions alone
    }
    int64_t release = 0;
    for (size_t i = 0; release == 0 && i < COUNT_OF(keys); i++) {
        release = release_of(str(attr_as_string(attr_get(&metadata, keys[i]), "")));
    }
    return release;
}
