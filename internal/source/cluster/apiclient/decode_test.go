package apiclient

import (
	"bufio"
	"bytes"
	"io"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Requests are tested through the recorder, against a real API server.
func TestAPIClient(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "API client")
}

const jsonList = `{"items":[{"a":1},{"b":[2]}],"kind":"List","metadata":{"resourceVersion":"7"}}`

var node = corev1.Node{
	ObjectMeta: metav1.ObjectMeta{Name: "a", UID: "1", Labels: map[string]string{"wanted/a": "1", "other": "2"}},
	Status: corev1.NodeStatus{
		Images:   []corev1.ContainerImage{{Names: []string{"image"}}},
		NodeInfo: corev1.NodeSystemInfo{BootID: "boot"},
	},
}

// selection is a node's name, some of its labels, and its nodeInfo.
var selection = Fields{1: {Within: Fields{1: Whole, 11: {Keys: []string{"wanted/"}}}}, 3: {Within: Fields{7: Whole}}}

func marshal(message interface{ Marshal() ([]byte, error) }) []byte {
	data, err := message.Marshal()
	if err != nil {
		panic(err)
	}
	return data
}

func protobufList() []byte {
	list := &corev1.NodeList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}, Items: []corev1.Node{node, node}}
	return append([]byte(protobufMagic), marshal(&runtime.Unknown{Raw: marshal(list)})...)
}

// readList returns how many items a list has.
func readList(data []byte) (items int, meta metav1.ListMeta, err error) {
	count := func(Raw) error { items++; return nil }
	if bytes.HasPrefix(data, []byte(protobufMagic)) {
		meta, err = readProtobufList(bufio.NewReader(bytes.NewReader(data)), count)
	} else {
		meta, err = readJSONList(bytes.NewReader(data), count)
	}
	return items, meta, err
}

var _ = DescribeTable("A list that is cut off anywhere never passes for a shorter one", func(whole []byte) {
	for size := range len(whole) + 1 {
		items, meta, err := readList(whole[:size])
		if err == nil || size == len(whole) {
			Expect(err).NotTo(HaveOccurred())
			Expect(items).To(Equal(2), "at %d bytes", size)
			Expect(meta.ResourceVersion).To(Equal("7"))
		}
	}
}, Entry("JSON", []byte(jsonList)), Entry("protobuf", protobufList()))

var _ = It("takes a web page for no API server", func() {
	_, _, err := readList([]byte("<html>"))
	Expect(err).To(MatchError(ErrNotAPI))
})

var _ = It("keeps the selected fields of a message, and no others", func() {
	kept, err := selection.Keep(nil, marshal(&node))
	Expect(err).NotTo(HaveOccurred())
	var got corev1.Node
	Expect(got.Unmarshal(kept)).To(Succeed())
	Expect(got).To(Equal(corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "a", Labels: map[string]string{"wanted/a": "1"}},
		Status: corev1.NodeStatus{NodeInfo: node.Status.NodeInfo}}))
})

func FuzzDecoders(f *testing.F) {
	frame := marshal(&metav1.WatchEvent{Type: "ADDED", Object: runtime.RawExtension{Raw: protobufList()}})
	for _, seed := range [][]byte{
		[]byte(jsonList), protobufList(), marshal(&node),
		append([]byte{0, 0, byte(len(frame) >> 8), byte(len(frame))}, frame...),
		[]byte(`{"type":"ERROR","object":{"code":410}}`),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if items, _, _ := readList(data); items > len(data) {
			t.Errorf("%d items in %d bytes", items, len(data))
		}
		if kept, _ := selection.Keep(nil, data); len(kept) > len(data) {
			t.Errorf("kept %d bytes of %d", len(kept), len(data))
		}
		w := &Watch{body: io.NopCloser(nil), reader: bufio.NewReader(bytes.NewReader(data))}
		for events := 0; ; events++ {
			if _, _, err := w.Next(); err != nil {
				break
			} else if events > len(data) {
				t.Fatal("the watch does not end")
			}
		}
	})
}
