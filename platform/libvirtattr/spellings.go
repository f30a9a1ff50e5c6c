package libvirtattr

import (
	"math/bits"
	"net/netip"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// spellings are for the values that libvirt parses and prints anew. Each function
// gives all spellings of a value one form, and leaves text that libvirt would refuse
// as it is. The paths are endings: "@port" is that attribute of any element, and
// "target/@port", which comes later, outranks it.
var spellings = []struct {
	canonical func(string) string
	endings   string
}{
	{integer(10), `@index @order @id @port @tlsPort @websocket @controller @target @startport @queues @queue @queue_size
		@rx_queue_size @tx_queue_size @iothread @vcpu @cellid @level @slots @current @timeout @rebootTimeout @priority
		@sockets @dies @clusters @cores @threads @heads @vgamem @vram64 @cyls @secs @ports @vectors @period @bytes
		@average @peak @floor @burst @prefix @metric @frequency @adjustment @cmd_per_lun @max_sectors @rotation_rate
		@logical_block_size @physical_block_size @thread_pool_min @thread_pool_max @bits @aw_bits @seconds @offset
		@start @end @to @count @x @y address/@unit mtu/@size cid/@address sibling/*/@value frames/@max
		vcpu iothreads node sndbuf weight shares ` + schedulerValues + " " + ioLimits},
	{integer(0), `address/@domain address/@bus address/@slot address/@function address/@device address/@target
		@cssid @ssid @devno zpci/@uid zpci/@fid vendor/@id product/@id usbdev/*/@class usbdev/*/@vendor usbdev/*/@product
		target/@port @chassis @chassisNr @busNr @retries @managerid @typeid @typeidversion`},
	{integer(16), "@iobase @irq address/@base address/@reg policy"},
	{integer(8), "@fmode @dmode"},
	{idSet, "@cpuset @nodeset @vcpus @iothreads cell/*/@cpus nodemask"},
	{uuid, "uuid genid @uuid @instanceid @interfaceid @portid @switchid"},
	{macAddress, "mac/@address"},
	{ipAddress, "ip/*/@address ip/*/@peer route/*/@address route/*/@gateway portForward/*/@address"},
	{strings.ToLower, "model/@type"},
	{usbVersion, "usbdev/*/@version"},
}

var spellingRules, canonicalAt = indexSpellings()

func indexSpellings() (rules []computeattr.Rule, byEnding map[string]func(string) string) {
	byEnding = map[string]func(string) string{}
	for _, s := range spellings {
		equal := func(config, remote computeattr.Value) bool {
			return config.Equal(remote) || s.canonical(config.Text()) == s.canonical(remote.Text())
		}
		for ending := range strings.FieldsSeq(s.endings) {
			rules = append(rules, computeattr.Rule{Path: "/**/" + valuePath(ending), Equal: equal})
			byEnding[strings.ReplaceAll(valuePath(ending), "/*", "")] = s.canonical
		}
	}
	return rules, byEnding
}

// spell returns the one form of a text at a path.
func spell(at, text string) string {
	for _, ending := range []string{path.Base(path.Dir(at)) + "/" + path.Base(at), path.Base(at)} {
		if canonical, ok := canonicalAt[ending]; ok {
			return canonical(text)
		}
	}
	return text
}

// integer reads as C's strtoull does: in base 0, 0x10 is 16 and 010 is 8.
func integer(base int) func(string) string {
	return func(text string) string {
		digits, radix := strings.TrimPrefix(strings.TrimSpace(text), "+"), base
		if hex, ok := strings.CutPrefix(strings.ToLower(digits), "0x"); ok && (base == 0 || base == 16) {
			digits, radix = hex, 16
		} else if base == 0 && strings.HasPrefix(digits, "0") {
			radix = 8
		} else if base == 0 {
			radix = 10
		}
		n, err := strconv.ParseUint(digits, radix, 64)
		switch {
		case err != nil:
			return text
		case base == 0:
			return strconv.FormatUint(n, 10)
		}
		return strconv.FormatUint(n, base)
	}
}

// roundsUpTo is for video memory, which libvirt rounds up to a power of two.
func roundsUpTo(config, remote computeattr.Value) bool {
	n, err := strconv.ParseUint(strings.TrimSpace(config.Text()), 10, 32)
	return config.Text() == remote.Text() || err == nil && n > 0 && decimal(int64(1)<<bits.Len64(n-1)) == remote.Text()
}

func idSet(text string) string {
	if set, err := cpu.ParseSet(text); err == nil {
		return set.String()
	}
	return text
}

var (
	uuidDigits = regexp.MustCompile(`^[0-9a-f]{32}$`)
	macDigits  = regexp.MustCompile(`^([0-9a-f]{1,2}:){5}[0-9a-f]{1,2}$`)
	macPadding = regexp.MustCompile(`\b0([0-9a-f])`)
)

func uuid(text string) string {
	digits := strings.ToLower(strings.ReplaceAll(strings.Join(strings.Fields(text), ""), "-", ""))
	if uuidDigits.MatchString(digits) {
		return digits
	}
	return text
}

func macAddress(text string) string {
	if lower := strings.ToLower(text); macDigits.MatchString(lower) {
		return macPadding.ReplaceAllString(lower, "$1")
	}
	return text
}

func ipAddress(text string) string {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.String()
	}
	return text
}

// usbVersion reads 9.4 as 9.40.
func usbVersion(text string) string {
	major, minor, ok := strings.Cut(text, ".")
	if !ok || len(minor) > 2 {
		return text
	}
	return integer(10)(major) + "." + (minor + "00")[:2]
}
