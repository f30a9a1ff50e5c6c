// Package properties reads and writes property strings such as
// "host,flags=+aes,hidden=1". The format has no quoting.
package properties

import (
	"fmt"
	"strings"
)

// Part is one comma-separated part. A Bare part is written without "=": it is
// the value of the default key or, where there is none, a key with no value.
type Part struct {
	Key, Value string
	Bare       bool
}

// Parse splits text into its parts, skipping blank ones. Errors count parts
// rather than quote them, since a part may be a secret.
func Parse(text, defaultKey string) ([]Part, error) {
	size := min(strings.Count(text, "="), strings.Count(text, ",")) + 1
	parts, seen := make([]Part, 0, size), make(map[string]int, size)
	number := 0
	for field := range strings.SplitSeq(text, ",") {
		number++
		key, value, hasValue := strings.Cut(field, "=")
		part := Part{Key: strings.TrimSpace(key), Value: value, Bare: !hasValue}
		switch {
		case part.Key == "" && part.Bare:
			continue
		case part.Key == "":
			return nil, fmt.Errorf("part %d of the property string has no key before its =", number)
		case part.Bare && defaultKey != "":
			part.Key, part.Value = defaultKey, part.Key
		}
		if first, repeated := seen[part.Key]; repeated {
			if part.Key == defaultKey {
				return nil, fmt.Errorf("parts %d and %d of the property string both give %s, the key of a bare value", first, number, defaultKey)
			}
			return nil, fmt.Errorf("parts %d and %d of the property string have the same key", first, number)
		}
		seen[part.Key] = number
		parts = append(parts, part)
	}
	return parts, nil
}

// Format joins parts, and refuses any that Parse would not read back.
func Format(parts []Part) (string, error) {
	fields := make([]string, len(parts))
	for i, part := range parts {
		switch {
		case !isWord(part.Key):
			return "", fmt.Errorf("part %d of the property string needs a key with no comma, no = and no blanks around it", i+1)
		case strings.Contains(part.Value, ","):
			return "", fmt.Errorf("part %d of the property string has a comma in its value, which the format cannot quote", i+1)
		case part.Bare && part.Value == "":
			fields[i] = part.Key
		case part.Bare && isWord(part.Value):
			fields[i] = part.Value
		default:
			fields[i] = part.Key + "=" + part.Value
		}
	}
	return strings.Join(fields, ","), nil
}

func isWord(text string) bool {
	return text != "" && text == strings.TrimSpace(text) && !strings.ContainsAny(text, ",=")
}
