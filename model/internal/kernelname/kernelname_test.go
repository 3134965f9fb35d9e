package kernelname

import "testing"

func TestOneKernelUnderSeveralNames(t *testing.T) {
	index := New([]string{
		"void native::add_kernel<4, native::Add<c10::Half>, 1, std::array<char *, 3>>(int, T2, T4)",
		"void native::add_kernel<(int)8, native::Add<float>, (bool)0, std::array<char *, (unsigned long)3>>(int, T2, T4)",
		"gather(const float *, float *, int)", "matrixVector", "void copy<float4>(const T1 *, T1 *, int)",
		"void map<fill(Iterator &)::[lambda() (instance 2)]>(T1)",
	})
	for name, want := range map[string]int{
		"void at::native::add_kernel<4, at::native::Add<c10::Half>, true, std::array<char*, 3ul> >(int, at::native::Add<c10::Half>)": 0,
		"void at::native::add_kernel<8, at::native::Add<float>, false, std::array<char*, 3ul> >(int)":                                1,
		"void at::native::add_kernel<2, at::native::Add<float>, false, std::array<char*, 3ul> >(int)":                                -1,
		"void (anonymous namespace)::map<at::fill(at::Iterator&)::{lambda()#2}>(int)":                                                5,

		"add_kernel": -1, "_Z6gatherPKfPfi": 2, "gather": 2, "matrixVector(float*) [clone .kd]": 3, "matrix": -1,
		"copy": 4, "void copy<float>(float const*, float*, int)": -1, "": -1,
	} {
		if got := index.Find(name); got != want {
			t.Errorf("%s finds %d, want %d", name, got, want)
		}
	}
}
