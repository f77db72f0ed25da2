package e2e

import (
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

func TestTheOpenAPIDocumentIsValid(t *testing.T) {
	if err := must(openapi3.NewLoader().LoadFromFile("../gate/server/openapi.json")).Validate(t.Context()); err != nil {
		t.Error(err)
	}
}
