package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lispy/lispy/internal/text"
)

// decode words a mistake by the argument's name and its type in JSON. It takes null for an argument that is left out.
func decode(arguments json.RawMessage, schema *jsonschema.Schema, into any) error {
	if len(arguments) == 0 {
		arguments = []byte("{}")
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(arguments, &given) != nil {
		return fmt.Errorf("the arguments must be an object, got %s", withArticle(typeOf(arguments)))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if schema.Properties[name] == nil {
			names := strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
			return fmt.Errorf("there is no argument %q; the arguments are %s", text.Cut(name, 80), names)
		}
		if typeOf(given[name]) == "null" {
			delete(given, name)
		} else if err := checkType(name, given[name], schema.Properties[name]); err != nil {
			return err
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil {
			return fmt.Errorf("the argument %s is missing", name)
		}
	}
	return json.Unmarshal(arguments, into)
}

func checkType(name string, argument json.RawMessage, schema *jsonschema.Schema) error {
	wanted := schema.Type
	if len(schema.Types) > 0 { // null, and then the type
		wanted = schema.Types[len(schema.Types)-1]
	}
	if got := typeOf(argument); wanted != "" && got != wanted {
		return fmt.Errorf("the argument %s must be %s, got %s", name, withArticle(wanted), withArticle(got))
	}
	var items []json.RawMessage
	if schema.Items != nil && json.Unmarshal(argument, &items) == nil {
		for i, item := range items {
			if err := checkType(fmt.Sprintf("%s[%d]", name, i), item, schema.Items); err != nil {
				return err
			}
		}
	}
	return nil
}

// typeOf takes valid JSON.
func typeOf(value json.RawMessage) string {
	switch bytes.TrimSpace(value)[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}

func withArticle(jsonType string) string {
	switch jsonType {
	case "null":
		return jsonType
	case "object", "array":
		return "an " + jsonType
	}
	return "a " + jsonType
}
