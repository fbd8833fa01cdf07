/* YAML and XML as cJSON trees, so that io/json.h can search them and name places in them. Every
 * value is a string, numbers too. The parsers' messages give the line and the cause, and a failure
 * leaves `root` NULL. */
#ifndef TILEPROC_IO_IMPORT_TREE_H
#define TILEPROC_IO_IMPORT_TREE_H

#include "io/json.h"

enum { TP_TREE_MAX_DEPTH = 32, TP_TREE_MAX_NODES = 1000000 };

/** The root is an object with the keys of all the documents. Tags are dropped, and aliases are
 *  copied. */
tp_status tp_parse_yaml(const char *text, cJSON **root, tp_error *error);

/** The root is the top element, with its name in `string`. An element is an object of its
 *  attributes ("@key"), its children in order, and any text ("#text"); one with only text is that
 *  string. The text is UTF-8 whatever it declares. Nothing is fetched, and entities are refused. */
tp_status tp_parse_xml(const char *text, cJSON **root, tp_error *error);

/** Lines of the form "key", `sign`, "value". Other lines are skipped. */
tp_status tp_parse_pairs(const char *text, char sign, cJSON **root, tp_error *error);

/** The text of a string or an XML element; otherwise, and for NULL, "". */
const char *tp_tree_text(const cJSON *node);

/** Whether the values are spelt alike, whatever their keys. */
bool tp_tree_is_same(const cJSON *a, const cJSON *b);

/** A member, or NULL. It may be there twice only with one value. */
const cJSON *tp_tree_optional(tp_json *tree, const cJSON *object, const char *key);
const cJSON *tp_tree_required(tp_json *tree, const cJSON *object, const char *key);

/** The finite numbers of a string, of nested lists, or of a matrix with "data", in their order.
 *  @return Their count, which is at most `max_count`; 0 for NULL and after a failure. */
int tp_tree_list(tp_json *tree, const cJSON *node, int max_count, double *numbers);

/** The same for exactly `count`. Returns whether they have been read. */
bool tp_tree_numbers(tp_json *tree, const cJSON *node, int count, double *numbers);

/** The default is 0. */
double tp_tree_number(tp_json *tree, const cJSON *node);

#endif
