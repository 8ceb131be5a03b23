#include "analysis/check.h"

#include "cli/progress_bar.h"

typedef struct {
    bool ignored[FINDING_KIND_COUNT];
    bool is_strict;
    JsonWriter *json; // or null
} Checking;

static bool read_ignored(Checking *checking, const char *list) {
    for (Str rest = str(list), name; str_split(&rest, ',', &name);) {
        FindingKind kind = 0;
        while (kind < FINDING_KIND_COUNT && !str_is(str_trim(name), finding_kind_name(kind))) {
            kind++;
        }
        if (kind == FINDING_KIND_COUNT) {
            report_trouble("'%.*s' is no kind of finding; see nnlens check --help", STR_ARG(name));
            return false;
        }
        checking->ignored[kind] = true;
    }
    return true;
}

static const char *severity_of(const Finding *finding) {
    return finding->is_error ? "error" : "remark";
}

static void print_findings(Out *out, const char *path, FindingVec findings, size_t errors) {
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        out_printable(out, str(path));
        out_format(out, ": %s: ", severity_of(finding));
        out_printable(out, str(finding->message));
        out_format(out, " [%s]\n", finding_kind_name(finding->kind));
    }
    size_t remarks = findings.count - errors;
    out_printable(out, str(path));
    if (errors > 0) {
        out_format(out, ": %zu error%s", errors, errors == 1 ? "" : "s");
    } else {
        out_text(out, ": ok");
    }
    if (remarks > 0) {
        out_format(out, ", %zu remark%s", remarks, remarks == 1 ? "" : "s");
    }
    out_char(out, '\n');
    out_flush(out); // before the next file's bar or trouble; a failure is seen at the end
}

static void write_findings(JsonWriter *json, FindingVec findings, size_t errors) {
    jsonw_uint(json, "errors", errors);
    jsonw_uint(json, "remarks", findings.count - errors);
    jsonw_array(json, "findings");
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        jsonw_object(json, nullptr);
        jsonw_text(json, "severity", severity_of(finding));
        jsonw_text(json, "kind", finding_kind_name(finding->kind));
        jsonw_text(json, "message", finding->message);
        jsonw_index(json, "graph", finding->graph);
        jsonw_index(json, "node", finding->node);
        jsonw_index(json, "tensor", finding->tensor);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
}

// Those that count, errors first.
static FindingVec choose(const Checking *checking, Arena *arena, FindingVec all, size_t *errors) {
    FindingVec chosen = {};
    for (int wants_errors = 1; wants_errors >= 0; wants_errors--) {
        for (size_t i = 0; i < all.count; i++) {
            Finding finding = all.items[i];
            finding.is_error |= checking->is_strict;
            if (!checking->ignored[finding.kind] && finding.is_error == wants_errors) {
                vec_push(arena, &chosen, finding);
                *errors += finding.is_error;
            }
        }
    }
    return chosen;
}

static int check_file(const Checking *checking, Call *call, const char *path) {
    const Model *model = call_open_quietly(call, path);
    const Stats *stats =
        model
            ? progress_bar_stats(call,
                                 tensor_pointers(call->arena, model->tensors, model->tensor_count),
                                 model->tensor_count)
            : nullptr;
    if (!stats) {
        return EXIT_TROUBLE;
    }
    size_t errors = 0;
    FindingVec findings =
        choose(checking, call->arena, check_model(call->arena, model, stats), &errors);
    if (checking->json) {
        write_findings(checking->json, findings, errors);
    } else {
        print_findings(call->out, path, findings, errors);
    }
    return errors > 0 ? EXIT_FINDINGS : EXIT_DONE;
}

static int run(Call *call) {
    JsonWriter *json = call_option(call, "json") ? &(JsonWriter){call->out} : nullptr;
    Checking checking = {.is_strict = call_option(call, "strict"), .json = json};
    if (!read_ignored(&checking, call_option(call, "ignore"))) {
        return EXIT_TROUBLE;
    }
    if (json) {
        jsonw_array(json, nullptr);
    }
    int worst = EXIT_DONE;
    for (int i = 0; i < call->operand_count; i++) {
        if (json) {
            jsonw_object(json, nullptr);
            jsonw_text(json, "path", text_copy(call->arena, str(call->operands[i])));
        }
        // A call of its own, so that each model is closed before the next opens.
        Call single = {.command = call->command, .arena = arena_new(call->arena), .out = call->out};
        int status = check_file(&checking, &single, call->operands[i]);
        arena_free(single.arena);
        worst = status > worst ? status : worst;
        if (json) {
            jsonw_bool(json, "checked", status != EXIT_TROUBLE);
            jsonw_object_end(json);
        }
    }
    if (json) {
        jsonw_array_end(json);
        out_char(call->out, '\n');
    }
    return worst;
}

const Command check_command = {
    .name = "check",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = -1,
    .summary = "look for bad weights, damage and embedded code",
    .description =
        "Reads every value of each model and lists what is wrong. Exits with 1 if there are\n"
        "errors; remarks alone do not fail. The kinds of finding are:\n"
        "\n"
        "  nan, inf       values that are not finite\n"
        "  all-zero       a weight matrix of nothing but zeros (a remark)\n"
        "  missing-data   values that are missing, cut off or damaged\n"
        "  dangling       an edge or reference that leads nowhere\n"
        "  mismatch       weights that contradict their layer's configuration\n"
        "  runs-code      code that the framework would run on loading the file\n"
        "  note           what could not be checked or understood (a remark)",
    .examples = "nnlens check checkpoints/*.keras\n"
                "nnlens check model.h5 --ignore runs-code --json",
    .options = (const Option[]){{"ignore", 0, "KINDS", "leave out these kinds, comma-separated"},
                                {"strict", 0, nullptr, "count remarks as errors"},
                                {"json", 0, nullptr, "print JSON"},
                                {}},
    .run = run};
