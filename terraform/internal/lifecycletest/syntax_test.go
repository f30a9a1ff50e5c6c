package lifecycletest

import (
	"encoding/json"
	"net/url"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/computeattr"
)

func parseQuery(text []byte) (computeattr.Blob, error) {
	query, err := url.ParseQuery(string(text))
	if err != nil {
		return computeattr.Blob{}, err
	}
	return computeattr.From(query)
}

func rewriteQuery(_ []byte, to computeattr.Blob) ([]byte, error) {
	var query url.Values
	err := json.Unmarshal([]byte(to.String()), &query)
	return []byte(query.Encode()), err
}

func anotherSyntax(c *core) {
	assert.Contains(c, c.plan("a=%").Errors, "Invalid document: invalid URL escape")
	c.apply("b=2&a=1")
	c.converged("a=1&b=2")
	assert.Equal(c, "b=2&a=1", c.stored())

	c.setVM(`{"a":["9"],"b":["2"],"c":["3"]}`)
	c.refresh()
	assert.Equal(c, "a=9&b=2", c.stored())
	c.apply("a=1")
	c.vmIs(`{"a":["1"],"c":["3"]}`)

	c.setVM(`{"a":7}`)
	assert.Contains(c, c.Refresh().Warnings, "drift goes unseen")
	assert.Equal(c, "a=1", c.stored())
}
