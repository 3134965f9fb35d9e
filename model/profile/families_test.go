package profile

import (
	"fmt"
	"strings"
	"testing"
)

func TestFamilyNames(t *testing.T) {
	got := fmt.Sprint(FamilyNames(strings.Fields("layer_0 layer_10 layer_0 fp16_l1 fp16_l2 mm64x64 mm32x32 s0 logits")))
	if want := "map[fp16_l1:fp16_l* fp16_l2:fp16_l* layer_0:layer_* layer_10:layer_* logits:logits mm32x32:mm32x32 mm64x64:mm64x64 s0:s0]"; got != want {
		t.Errorf("got %s", got)
	}
}
