package quantity_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr/quantity"
)

var dialects = []quantity.Dialect{quantity.Kubernetes, quantity.Libvirt, quantity.Binary}

const refused = ""

// spellings gives the amount in each of dialects.
var spellings = map[string][3]string{
	"0":       {"0", "0", "0"},
	"010":     {"10", "10", "10"},
	"010.5":   {"10.5", "10.5", "10.5"},
	"-1":      {"-1", "-1", "-1"},
	"+.5":     {"0.5", "0.5", "0.5"},
	"5.":      {"5", "5", "5"},
	"4.096e3": {"4096", "4096", "4096"},
	"1E+3":    {"1000", "1000", "1000"},
	"25e-2":   {"0.25", "0.25", "0.25"},
	" 2G\n":   {"2000000000", "2147483648", "2147483648"},
	"2g":      {refused, "2147483648", "2147483648"},
	"2GB":     {refused, "2000000000", "2147483648"},
	"2 gb":    {refused, "2000000000", "2147483648"},
	"2Gi":     {"2147483648", refused, "2147483648"},
	"2 Gi":    {refused, refused, "2147483648"},
	"2GiB":    {refused, "2147483648", "2147483648"},
	"1.5Gi":   {"1610612736", refused, "1610612736"},
	"0.1Gi":   {"107374182.4", refused, "107374182.4"},
	"512m":    {"0.512", "536870912", "536870912"},
	"5n":      {"0.000000005", refused, refused},
	"1k":      {"1000", "1024", "1024"},
	"1K":      {refused, "1024", "1024"},
	"1ki":     {refused, refused, "1024"},
	"1\u212a": {refused, refused, refused},
	"1E":      {"1000000000000000000", "1152921504606846976", "1152921504606846976"},
	"16E":     {"16000000000000000000", "18446744073709551616", "18446744073709551616"},
	"7 bytes": {refused, "7", "7"},
	"7B":      {refused, "7", "7"},
	"":        {}, "G": {}, ".": {}, "-": {}, "1e3G": {}, "1e+": {}, "1.2.3": {}, "1,5G": {},
	"0x10": {}, "1/2": {}, "1_000": {}, "NaN": {}, "1iB": {},
}

func TestParse(t *testing.T) {
	for text, want := range spellings {
		for i, dialect := range dialects {
			got, err := dialect.Parse(text)
			if want[i] == refused {
				assert.Error(t, err, "%s %q", dialect, text)
			} else if assert.NoError(t, err, "%s %q", dialect, text) {
				assert.Equal(t, want[i], got.String(), "%s %q", dialect, text)
			}
		}
	}
}

func TestParseIn(t *testing.T) {
	for _, text := range []string{"4096", "4.096e3", "4G", "4294967296b"} {
		got, err := quantity.Libvirt.ParseIn(text, "MiB")
		require.NoError(t, err)
		assert.Equal(t, "4294967296", got.String(), text)
	}
	_, err := quantity.Kubernetes.ParseIn("4Gi", "MiB")
	assert.ErrorContains(t, err, `unknown kubernetes unit "MiB"`)
	_, err = quantity.Dialect("metric").Parse("1")
	assert.ErrorContains(t, err, `unknown quantity dialect "metric"`)
}

func TestErrorsNameTheCauseAndNotTheText(t *testing.T) {
	for text, want := range map[string]string{
		"1e999999":                    "limit of 128",
		"1e-999999999999999999999999": "limit of 128",
		strings.Repeat("9", 1<<20):    "limit of 128 digits",
		"9999hunter2":                 "unknown unit",
		"hunter2":                     "start with a number",
	} {
		_, err := quantity.Binary.Parse(text)
		require.ErrorContains(t, err, want)
		assert.NotRegexp(t, "9999|hunter2", err.Error())
	}
}

func mustParse(t *testing.T, text string) quantity.Amount {
	t.Helper()
	amount, err := quantity.Kubernetes.Parse(text)
	require.NoError(t, err)
	return amount
}

func TestFormat(t *testing.T) {
	for text, want := range map[string][3]string{
		"0":      {"0", "0", "0"},
		"2048Mi": {"2Gi", "2GiB", "2G"},
		"1.5Gi":  {"1536Mi", "1536MiB", "1536M"},
		"2G":     {"2G", "2GB", "1953125K"},
		"0.5":    {"500m", "0.5", "0.5"},
		"2000m":  {"2", "2", "2"},
		"0.1Gi":  {"107374182400m", "107374182.4", "107374182.4"},
		"-1Ki":   {"-1Ki", "-1KiB", "-1K"},
	} {
		for i, dialect := range dialects {
			assert.Equal(t, want[i], dialect.Format(mustParse(t, text)), "%s %s", dialect, text)
		}
	}
}

func TestAmount(t *testing.T) {
	assert.Equal(t, "2048", mustParse(t, "1024.001").RoundUp(1024).String())
	assert.Equal(t, "1024", quantity.FromInt(1024).RoundUp(1024).String())
	assert.Equal(t, "-1024", quantity.FromInt(-1025).RoundUp(1024).String())
	assert.Equal(t, "0.5", mustParse(t, "500m").RoundUp(0).String())
	assert.Equal(t, "9223372036854775808", quantity.FromInt(math.MaxInt64).RoundUp(2).String())
	assert.Equal(t, -1, mustParse(t, "9007199254740992.5").Cmp(quantity.FromInt(9007199254740993)))
	assert.True(t, quantity.Amount{}.Equal(mustParse(t, "-0.0Gi")))
	assert.Equal(t, 0.1, mustParse(t, "100m").Float64())
	for text, fits := range map[string]bool{"7Ei": true, "8Ei": false, "1500m": false, "2000m": true} {
		_, ok := mustParse(t, text).Int64()
		assert.Equal(t, fits, ok, text)
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text, int64(1024))
	}
	f.Fuzz(func(t *testing.T, text string, multiple int64) {
		for _, dialect := range dialects {
			amount, err := dialect.Parse(text)
			if err != nil || len(amount.String()) > 128 {
				continue
			}
			for _, spelled := range []string{dialect.Format(amount), amount.String()} {
				back, err := dialect.Parse(spelled)
				require.NoError(t, err, spelled)
				require.True(t, back.Equal(amount), "%s read back as %s", spelled, back)
			}
			rounded := amount.RoundUp(multiple)
			require.GreaterOrEqual(t, rounded.Cmp(amount), 0)
			require.True(t, rounded.RoundUp(multiple).Equal(rounded))
		}
	})
}
