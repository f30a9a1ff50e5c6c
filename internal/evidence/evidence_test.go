package evidence_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/computekit/computekit/internal/evidence" //nolint:revive // The table reads better with bare kinds.
)

// Each pair is what was sent and what came back, with a bar between them.
var pairs = map[Kind][]string{
	Same:    {"a|a", "|"},
	Type:    {"true|1", "yes|on", "0|false", "2|2.0", "1000|1e3", "disabled|off"},
	Case:    {"AA:BB|aa:bb", "4g|4G", "A, b|a,B"},
	Blanks:  {"a\n|a", " |", "a, b|a;b", "a  b|a b", "4 G|4G", `{"a": 1, "b": [2]}|{"b":[2],"a":1}`},
	Unit:    {"4G|4096M", "4G|4294967296", "4G|4096", "1Gi|1024Mi", "2|2000m", "0.5|500m", "2G|2000000000", "2048M|2G", "1 GiB|1048576 KiB", "1m|60s", "1h|1h0m0s"},
	Ranges:  {"0,1|0-1", "0-3,^2|0-1,3", "4-7,0-3|0-7", "0-4000000000|0-1,2-4000000000", "1-2,4-5,^2-4|1,5"},
	Omitted: {"0|", "-1|", "auto|", "Default|", "false|"},

	Notation: {"10|10G", "4096G|4096", "770|0770", "10|0x0a", "0770|504", "0.5|0.50", "1.10|1.1", "2001:db8:0::1|2001:db8::1", "AA-BB-CC-00-11-22|aa:bb:cc:00:11:22"},
	Order:    {"b,a|a,b", "a;b;a|a;b", "b a|a b", "size=4G,ssd=on|ssd=1,size=4096M"},
	Rounding: {"9000|16384", "1000|1024", "3|4", "0.333|0.33", "0.666|0.67", "2.04|2", "1.5|2", "95|100", "1000MiB|1GiB", "1 MB|1024 KiB"},
	Alias:    {"q35|pc-q35-8.2", "pc|pc-i440fx-8.2", "web|web.example.com", "data|/database/data", "8|8.2.1"},
	Added:    {"7|7,101", "a|a,b", "0-1|0-7", "bridge=vmbr0|bridge=vmbr0,firewall=1"},
	Filled:   {"-1|5901", "0|5", "|x", "auto|false", "default|none", "-1|0", "virtio,tag=1|virtio=AA:BB,tag=1"},
	Mask:     {"s3cret|********", "s3cret|s3***", "s3cret|<redacted>", "1234|***"},

	NotShown: {"efi|", "1|", "true|", "two words|", "a=1,b=2|a=1"},
	Other: {"YQ==|Yg==", "YWI=|YWM=", "bridge|user", "e1000|e1000e", "100|101", "2|3", "8|16", "4G|8192", "512m|512M", "lan|network-11", "a,b|a,c",
		"s3cret|x***", "pc-q35-8.2|q35", "4096|4294967296", "10.0.0.1|10.0.0.2", "5|five"},

	OppositeSwitch: {"vmx|no-vmx", "vmx|!vmx", "-aes|+aes", "+aes;+pcid|-aes;+pcid", "host,flags=+aes|host,flags=-aes", "true|false", "0|1", "1|0", "false|1", "true|off", "yes|0", "up|down", "ssd=1,a=b|a=b,ssd=0"},
	Smaller: {"16|4", "16|15", "2|800m", "500|500m", "4G|3840M", "4G|2048", "1Gi|1G", "1GiB|1GB", "1.4|1", "0.04|0", "5|0", "0|-1", "0770|0750",
		"50%|25%", "1h|30m", "size=8G|size=4G", "18446744073709551617|18446744073709551616"},
	MissingItem: {"a,b|a", "a,b|", "a b c|c a", "0-3|0-2", "0-3|2", "a,b,c|a,x"},
}

func TestFind(t *testing.T) {
	for want, texts := range pairs {
		for _, pair := range texts {
			sent, got, _ := strings.Cut(pair, "|")
			assert.Equal(t, want, Find(sent, got), pair)
		}
	}
}

func TestSecretsHaveFewerSpellings(t *testing.T) {
	assert.Equal(t, Other, FindInSecret("Secret", "secret"))
	assert.Equal(t, Other, FindInSecret("secret", "old-secret"))
	assert.Equal(t, Blanks, FindInSecret("key\n", "key"))
	assert.Equal(t, Mask, FindInSecret("secret", "******"))
}

func TestTookEdit(t *testing.T) {
	for _, c := range []struct {
		old, edited, held string
		want              bool
	}{
		{"aa:bb", "AA:BB", "aa:bb", true},
		{"x", "", "", true},
		{"one", "two", "****", true},
		{"9000", "10000", "16384", true},
		{"a", "a,x", "a,x,y", true},
		{"16384", "10000", "16384", false},
		{"none", "default", "none", false},
		{"pc-q35-8.2", "q35", "pc-q35-8.2", false},
		{"a,b", "a", "a,b,x", false},
		{"one", "two", "", false},
		{"16", "32", "4", false},
	} {
		assert.Equal(t, c.want, TookEdit(Find(c.edited, c.held), Find(c.old, c.held), Find(c.old, c.edited)), "%+v", c)
	}
}

func TestForm(t *testing.T) {
	for _, pair := range []string{"AA|aa", "true|1", "off|0", "4G|4096M", "4G|4294967296", "010|10", "0x0a|10", "2.50|2.5", " a|a"} {
		a, b, _ := strings.Cut(pair, "|")
		assert.Equal(t, Form(a), Form(b), pair)
	}
	assert.NotEqual(t, Form("4G"), Form("4M"))
}

func TestUnitHolder(t *testing.T) {
	for name, want := range map[string]string{"memory_unit": "memory", "sizeUnits": "size", "unit": "", "@unit": ""} {
		got, ok := UnitHolder(name)
		assert.True(t, ok && got == want, name)
	}
	_, ok := UnitHolder("unit_number")
	assert.False(t, ok)
}

// FuzzFind holds that no text makes it panic, and that a loss is never one both ways.
func FuzzFind(f *testing.F) {
	for _, texts := range pairs {
		for _, pair := range texts {
			sent, got, _ := strings.Cut(pair, "|")
			f.Add(sent, got)
		}
	}
	f.Fuzz(func(t *testing.T, sent, got string) {
		Form(sent)
		there, back := Find(sent, got), Find(got, sent)
		assert.Equal(t, sent == got, there == Same)
		if IsAmount(sent) && IsAmount(got) {
			assert.False(t, there == Smaller && back == Smaller)
		}
	})
}

func TestReadings(t *testing.T) {
	assert.Equal(t, []Reading{{Dialect: "kubernetes"}}, Readings("1Gi", "1024Mi"))
	assert.Contains(t, Readings("20", "20G"), Reading{Dialect: "binary", Unit: "G"})
}
