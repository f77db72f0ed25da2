package eval_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

func TestAConditionGivesItsDataAndItsJSON(t *testing.T) {
	_, err := Run(t, lispy.New(), `(try (raise car) (catch c (error "short" (dict "litres" 3))))`, nil)
	c, _ := errors.AsType[*lispy.Condition](err)
	var data []struct {
		Litres int `json:"litres"`
	}
	if err := lispy.ValueOf(c.Data()).Decode(&data); err != nil || data[0].Litres != 3 {
		t.Errorf("got the data %v, %v", data, err)
	}
	const want = `{"category":"evaluation","message":"short (dict (\"litres\" . 3))","traceback":[{"function":"toplevel","file":"test.lisp","line":1,"column":27}],` +
		`"data":[{"litres":3}],"cause":{"category":"evaluation","message":"#\u003cprocedure car\u003e",` +
		`"traceback":[{"function":"toplevel","file":"test.lisp","line":1,"column":6}],"data":null,"cause":null}}`
	if got := string(Must(json.Marshal(c))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
