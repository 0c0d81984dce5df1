// Checks each rule of mlirTypeWalk and mlirAttributeWalk, and names any broken.

#include "mlir-c/IR.h"

#include <stdio.h>
#include <string.h>

typedef struct {
  char seen[512];
  char last[128];
  // The callbacks give `answer` for the element that prints as `trigger`.
  const char *trigger;
  MlirWalkResult answer;
} Trace;

static void append(MlirStringRef piece, void *text) {
  strncat(text, piece.data, piece.length);
}

static MlirWalkResult record(Trace *trace) {
  strcat(strcat(trace->seen, trace->last), "; ");
  bool isTrigger = strcmp(trace->last, trace->trigger) == 0;
  trace->last[0] = '\0';
  return isTrigger ? trace->answer : MlirWalkResultAdvance;
}

static MlirWalkResult onType(MlirType type, void *trace) {
  mlirTypePrint(type, append, ((Trace *)trace)->last);
  return record(trace);
}

static MlirWalkResult onAttribute(MlirAttribute attribute, void *trace) {
  mlirAttributePrint(attribute, append, ((Trace *)trace)->last);
  return record(trace);
}

// A type holds an attribute that holds a type, and i8 is there twice.
#define ARRAY "[i8]"
#define TENSOR "tensor<2xf32, " ARRAY ">"
#define TUPLE "tuple<" TENSOR ", i8, i1>"
// In an array, `i8` is an attribute around the type, and prints like it.
#define PRE_ORDER TUPLE "; " TENSOR "; f32; " ARRAY "; i8; i8; i1; "
#define POST_ORDER "f32; i8; i8; " ARRAY "; " TENSOR "; i1; " TUPLE "; "

static const struct Rule {
  const char *name;
  const char *root;
  bool types, attributes;
  MlirWalkOrder order;
  const char *trigger;
  MlirWalkResult answer;
  const char *expected;
} rules[] = {
    {"pre-order, each element once", TUPLE, true, true, MlirWalkPreOrder, "",
     MlirWalkResultAdvance, PRE_ORDER},
    {"post-order, each element once", TUPLE, true, true, MlirWalkPostOrder, "",
     MlirWalkResultAdvance, POST_ORDER},
    {"an attribute as the root", ARRAY, true, true, MlirWalkPreOrder, "",
     MlirWalkResultAdvance, ARRAY "; i8; i8; "},
    {"an attribute as the root, post-order", ARRAY, true, true,
     MlirWalkPostOrder, "", MlirWalkResultAdvance, "i8; i8; " ARRAY "; "},
    {"hidden types are walked through", TUPLE, false, true, MlirWalkPreOrder,
     "", MlirWalkResultAdvance, ARRAY "; i8; "},
    {"hidden attributes are walked through", ARRAY, true, false,
     MlirWalkPreOrder, "", MlirWalkResultAdvance, "i8; "},
    {"no callbacks", TUPLE, false, false, MlirWalkPreOrder, "",
     MlirWalkResultAdvance, ""},
    {"a type interrupts", TUPLE, true, true, MlirWalkPreOrder, "f32",
     MlirWalkResultInterrupt, TUPLE "; " TENSOR "; f32; "},
    {"an attribute interrupts", TUPLE, true, true, MlirWalkPostOrder, ARRAY,
     MlirWalkResultInterrupt, "f32; i8; i8; " ARRAY "; "},
    {"an attribute walk is interrupted", ARRAY, true, true, MlirWalkPreOrder,
     ARRAY, MlirWalkResultInterrupt, ARRAY "; "},
    {"skip prunes in pre-order", TUPLE, true, true, MlirWalkPreOrder, TENSOR,
     MlirWalkResultSkip, TUPLE "; " TENSOR "; i8; i1; "},
    {"skipping the root advances", ARRAY, true, true, MlirWalkPreOrder, ARRAY,
     MlirWalkResultSkip, ARRAY "; "},
    {"skip advances in post-order", TUPLE, true, true, MlirWalkPostOrder,
     TENSOR, MlirWalkResultSkip, POST_ORDER},
};

static bool holds(MlirContext context, const struct Rule *rule) {
  Trace trace = {"", "", rule->trigger, rule->answer};
  MlirStringRef root = mlirStringRefCreateFromCString(rule->root);
  MlirTypeWalkCallback types = rule->types ? onType : NULL;
  MlirAttributeWalkCallback attributes = rule->attributes ? onAttribute : NULL;
  MlirWalkResult result =
      rule->root[0] == '['
          ? mlirAttributeWalk(mlirAttributeParseGet(context, root), types,
                              attributes, &trace, rule->order)
          : mlirTypeWalk(mlirTypeParseGet(context, root), types, attributes,
                         &trace, rule->order);
  MlirWalkResult expected = rule->answer == MlirWalkResultInterrupt
                                ? MlirWalkResultInterrupt
                                : MlirWalkResultAdvance;
  if (result == expected && strcmp(trace.seen, rule->expected) == 0)
    return true;
  fprintf(stderr, "%s: returned %d after %s\n", rule->name, result, trace.seen);
  return false;
}

int main(void) {
  MlirContext context = mlirContextCreateWithThreading(false);
  size_t count = sizeof(rules) / sizeof(*rules), held = 0;
  for (size_t i = 0; i < count; ++i)
    held += holds(context, &rules[i]);
  printf("%zu rules hold\n", held);
  mlirContextDestroy(context);
  return held != count;
}
