package proxmoxattr

import (
	"slices"

	"github.com/computekit/computekit/internal/properties"
)

// parts is a property string taken apart.
type parts []properties.Part

func (p parts) index(key string) int {
	return slices.IndexFunc(p, func(part properties.Part) bool { return part.Key == key })
}

func (p parts) get(key string) string {
	if at := p.index(key); at >= 0 {
		return p[at].Value
	}
	return ""
}

func (p parts) without(key string) parts {
	return slices.DeleteFunc(slices.Clone(p), func(part properties.Part) bool { return part.Key == key })
}

// with returns a copy in which key has the value; "" removes it.
func (p parts) with(key, value string) parts {
	if value == "" {
		return p.without(key)
	}
	p = slices.Clone(p)
	at := p.index(key)
	if at < 0 {
		return append(p, properties.Part{Key: key, Value: value})
	}
	p[at].Value = value
	return p
}

// rewrite edits a property string. A malformed one stays as it is, for the
// planner to report with its path.
func rewrite(text, defaultKey string, edit func(parts) parts) string {
	parsed, err := properties.Parse(text, defaultKey)
	if err != nil {
		return text
	}
	edited, err := properties.Format(edit(parsed))
	if err != nil {
		return text
	}
	return edited
}
