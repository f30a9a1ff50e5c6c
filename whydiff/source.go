package whydiff

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

func (r Report) rulesAsJSON() string {
	lines := make([]string, len(r.Rules))
	for i, rule := range r.Rules {
		text, err := json.Marshal(rule)
		if err != nil {
			return err.Error()
		}
		lines[i] = "  " + string(text)
	}
	return "[\n" + strings.Join(lines, ",\n") + "\n]"
}

// rulesAsGo writes the arguments of MustRules or MustExtend.
func (r Report) rulesAsGo() string {
	lines := make([]string, len(r.Rules))
	for i, rule := range r.Rules {
		var fields []string
		for field, value := range reflect.ValueOf(rule).Fields() {
			if !value.IsZero() || field.Name == "Path" {
				fields = append(fields, field.Name+": "+literal(value))
			}
		}
		lines[i] = "\tcomputeattr.Rule{" + strings.Join(fields, ", ") + "},"
	}
	return strings.Join(lines, "\n")
}

// literal needs no import but computeattr: a dialect or a format stays a string constant.
func literal(value reflect.Value) string {
	switch v := value.Interface().(type) {
	case json.RawMessage:
		return fmt.Sprintf("[]byte(%q)", v)
	case quantity.Dialect, computeattr.Format:
		return fmt.Sprintf("%q", v)
	default:
		return fmt.Sprintf("%#v", v)
	}
}
