package libvirtattr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

func formatXML(t testing.TB, domain computeattr.Blob) string {
	t.Helper()
	text, err := libvirtattr.FormatXML(domain)
	require.NoError(t, err)
	return string(text)
}

// unusual is written as FormatXML writes, so that it must come back byte for byte.
const unusual = `<domain type="kvm" future="a&#10;b &amp; &quot;c&quot;" xmlns:qemu="http://libvirt.org/schemas/domain/qemu/1.0">
  <description>&lt;disk/&gt; &amp; ]]&gt;
  two lines </description>
  <title></title>
  <metadata>
    <a:notes xmlns:a="urn:a" xmlns:t="urn:types" xml:lang="fr" kind="t:note">Un <a:b>mot</a:b> et <a:i/> <a:b>un autre</a:b>.</a:notes>
    <plain xmlns="urn:b">
      <x>1</x>
      <!-- kept -->
      <y> </y>
      <x>2</x>
    </plain>
  </metadata>
  <unheard-of level="3">
    <thing/>
    <thing n="2"/>
  </unheard-of>
  <devices>
    <disk type="file"/>
    <controller type="usb"/>
    <disk type="block"/>
  </devices>
  <other:extra xmlns:other="urn:other" other:flag="on"/>
  <qemu:commandline>
    <qemu:arg value="-fw_cfg"/>
  </qemu:commandline>
</domain>
`

func TestXMLLosesNothing(t *testing.T) {
	assert.Equal(t, unusual, formatXML(t, parseXML(t, unusual)))
	for _, name := range sampleNames(t) {
		sent, read := sample(t, name)
		assert.True(t, sent.Equal(parseXML(t, formatXML(t, sent))), name)
		assert.True(t, read.Equal(parseXML(t, formatXML(t, read))), name)
	}
}

func TestSpellingsOfOneXMLDocument(t *testing.T) {
	for _, pair := range [][2]string{
		{`<domain><title>a &lt; b</title></domain>`, `<domain><title>a<!-- c --> <![CDATA[<]]> b</title></domain>`},
		{`<domain><features/></domain>`, "<?xml version='1.0'?>\n<!DOCTYPE domain>\n<domain>\r\n\t<features>\n</features>\n</domain>"},
		{`<domain a="1 2"/>`, "<domain a = '1\r\n2'/>"},
		{`<domain><name>é</name><x a="é"/></domain>`, "<?xml version='1.0' encoding='ISO-8859-1'?><domain><name>\xe9</name><x a='\xe9'/></domain>"},
		{`<domain><metadata><a:x xmlns:a="urn:a"/></metadata></domain>`, `<domain xmlns:a="urn:a"><metadata><a:x/></metadata></domain>`},
		{
			`<domain xmlns:qemu="http://libvirt.org/schemas/domain/qemu/1.0"><qemu:commandline><qemu:arg/></qemu:commandline></domain>`,
			`<domain><commandline xmlns="http://libvirt.org/schemas/domain/qemu/1.0"><arg/></commandline></domain>`,
		},
	} {
		assert.Equal(t, parseXML(t, pair[0]).String(), parseXML(t, pair[1]).String())
	}
}

func TestBadXMLGivesItsLineAndNoSecret(t *testing.T) {
	for body, want := range map[string]string{
		`<graphics passwd="a&hunter2;"/>`:                           "line 2: invalid XML: an & starts no known entity",
		`<graphics passwd="a&hunter2"/>`:                            "line 2: invalid XML: an & starts no known entity",
		`<graphics passwd="a<hunter2"/>`:                            "line 2: invalid XML: a quoted value holds a <",
		`<graphics passwd="a"hunter2"/>`:                            "line 2: invalid XML: an attribute has no value",
		`<graphics passwd=hunter2/>`:                                "line 2: invalid XML: an attribute's value is not in straight quotes",
		`<graphics passwd="a" passwd="hunter2"/>`:                   "line 2: invalid XML: an element has the same attribute twice",
		`<cookie>a<hunter2>b</cookie>`:                              "line 2: invalid XML: an end tag does not match",
		`<cookie>a</hunter2></cookie>`:                              "line 2: invalid XML: an end tag does not match",
		`<cookie>a<1hunter2</cookie>`:                               "line 2: invalid XML: a tag is malformed",
		`<cookie>a<?xml version="hunter2"?></cookie>`:               "line 2: invalid XML",
		`<cookie>a<?xml encoding="hunter2"?></cookie>`:              "line 2: invalid XML",
		`<hunter2:commandline/>`:                                    "line 2: a namespace prefix is not declared",
		strings.Repeat("<a>", 300):                                  "line 2: elements are nested deeper than the limit of 250",
		"<devices>" + strings.Repeat("<hub/>", 1025) + "</devices>": "line 2: <hub>: the element is repeated more often than the limit of 1024",
	} {
		_, err := libvirtattr.ParseXML([]byte("<domain>\n" + body + "\n</domain>"))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestFormatXMLRefusesWhatXMLCannotHold(t *testing.T) {
	for document, want := range map[string]string{
		`{"title": {"#text": "a\u0000"}}`:              "/title/#text: XML cannot hold a control character",
		`{"devices": {"disk": [{"@a=\"1\" b": "2"}]}}`: `/devices/disk/0/@a="1" b: this key is not an XML name`,
		`{"a/><b": {}}`:      "/a~1><b: this key is not an XML name",
		`{"name": "web"}`:    "/name: an element must be an object",
		`{"@type": ["kvm"]}`: "/@type: an attribute or a text must be a string",
		`{"metadata": {"a": {"#comment": "--><b/>"}}}`: "/metadata/a/#comment: a comment cannot hold --",
	} {
		_, err := libvirtattr.FormatXML(computeattr.MustParse(document))
		assert.ErrorContains(t, err, want)
	}
}

const handwritten = `<!-- web -->
<domain type='kvm'>
	<memory unit='GiB'>2</memory> <!-- enough -->
	<vcpu>2</vcpu>
	<os><boot dev='hd'/></os>
	<devices>
		<interface type='bridge'><source bridge='br0'/></interface>
		<disk type='file'><target dev='vda'/></disk>
		<interface type='bridge'><source bridge='br1'/></interface>
		<interface type='bridge'><source bridge='br2'/></interface>
	</devices>
</domain>`

func TestRewriteXMLTouchesOnlyWhatDrifted(t *testing.T) {
	nic := func(bridge string) string {
		return "\n\t\t<interface type='bridge'><source bridge='" + bridge + "'/></interface>"
	}
	for _, edit := range [][2]string{
		{"'GiB'>2", "'KiB'>1024"},
		{"<vcpu>", `<vcpu current="1">`},
		{" type='file'", ""},
		{"br1", "a&amp;b"},
		{nic("br0"), ""},
		{nic("br1"), ""},
		{nic("br1") + nic("br2"), ""},
		{"\n\t<vcpu>2</vcpu>", ""},
		{"<boot dev='hd'/>", `<boot dev='hd'/><boot dev="cdrom"/>`},
	} {
		drifted := strings.Replace(handwritten, edit[0], edit[1], 1)
		projected, err := libvirtattr.Rules().Project(parseXML(t, handwritten), parseXML(t, drifted))
		require.NoError(t, err)
		text, err := libvirtattr.RewriteXML([]byte(handwritten), projected)
		require.NoError(t, err)
		assert.Equal(t, drifted, string(text))
	}
}

func FuzzXML(f *testing.F) {
	f.Add(unusual, handwritten)
	f.Add(handwritten, unusual)
	f.Add("", handwritten)
	f.Fuzz(func(t *testing.T, first, second string) {
		domain, err := libvirtattr.ParseXML([]byte(second))
		if err != nil {
			return
		}
		text, err := libvirtattr.FormatXML(domain)
		if err != nil {
			return // encoding/xml takes more names than XML does
		}
		require.True(t, domain.Equal(parseXML(t, string(text))), "%s", text)
		rewritten, err := libvirtattr.RewriteXML([]byte(first), domain)
		require.NoError(t, err)
		if plan, err := libvirtattr.Rules().Plan(computeattr.Input{Config: domain, Remote: parseXML(t, string(rewritten))}); err == nil {
			require.Empty(t, plan.Changes())
		}
		if other, err := libvirtattr.ParseXML([]byte(first)); err == nil {
			if plan, err := libvirtattr.Rules().Plan(computeattr.Input{Previous: other, Config: domain, Remote: other}); err == nil {
				_, err = libvirtattr.UpdateRequest(plan)
				require.Equal(t, plan.Effect() == computeattr.Replace, err != nil, "%v", err)
			}
		}
	})
}
