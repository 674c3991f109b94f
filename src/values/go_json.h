/*
 * go_json.h
 *	  Between the Go library's binary form and its JSON.
 */
#ifndef BLF_VALUES_GO_JSON_H
#define BLF_VALUES_GO_JSON_H

extern text *blf_go_to_json(const bytea *binary);
extern bytea *blf_go_from_json(const bytea *json);

#endif
