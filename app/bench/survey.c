/* The survey: inputs that nothing was tuned to. Each is named after its tuned neighbour. */
#include "app/bench/variants.h"

#define TINY "width=160,height=120"
#define ODD "width=1001,height=777"
#define MIDDLING "width=1600,height=1200"
#define LARGE "width=6000,height=4000"
#define TENFOLD "width=8200,height=6120"

#define FUSED(rig, shape) rig ".all:" shape, rig ".correlate:" shape
#define ALONE(rig, shape)                                                                          \
    rig ".stage.convert:" shape, rig ".stage.inverse:" shape, rig ".stage.correlate:" shape,       \
        rig ".stage.texture:" shape

const char *const bench_survey[] = {
    FUSED("quad", "cameras=2"),
    FUSED("quad", "cameras=3," MIDDLING),
    FUSED("quad", "cameras=5," MIDDLING),
    FUSED("quad", "cameras=9," ODD),
    FUSED("quad", "cameras=16," ODD),
    FUSED("ring16", "cameras=2," MIDDLING),
    FUSED("ring16", "cameras=3," MIDDLING),
    FUSED("ring16", "cameras=5," ODD),
    FUSED("ring16", "cameras=9"),
    FUSED("quad", TINY),
    FUSED("ring16", TINY),
    FUSED("quad", ODD),
    FUSED("quad", LARGE),
    "quad.all:" TENFOLD,
    "ring16.all:width=2024,height=1619",
    FUSED("quad", "type=u8"),
    FUSED("ring16", "type=u16"),
    FUSED("quad", "sensor=RGB,type=u8," MIDDLING),
    FUSED("quad", "sensor=mono,type=u16"),
    FUSED("quad", "tiles=10"),
    "ring16.correlate:tiles=10",
    FUSED("quad", "radius=7"),
    "ring16.correlate:radius=7",
    FUSED("quad", "kernels=no"),
    "quad.all:settings=measured",
    ALONE("quad", "cameras=3," ODD),
    ALONE("ring16", "cameras=9"),
    "pair.depth:" TINY,
    "pair.depth:width=640,height=480",
    "pair.depth:" ODD,
    "pair.depth:" LARGE,
    "pair.depth:" TENFOLD,
    "pair.depth:sensor=RGB",
    "pair.depth:type=f32,settings=measured",
    "pair.depth:cameras=3," MIDDLING,
    "pair.depth:cameras=9,type=u16," ODD,
    "quad.tiles:cameras=2",
    "quad.tiles:cameras=5,kernels=no," MIDDLING,
    "quad.tiles:cameras=16,sensor=mono,width=640,height=512",
    "offsets.10000:along=3",
    "offsets.10000:chip=32,search=8",
    "offsets.10000:chip=53,search=17,along=50",
    "offsets.10000:chip=128,search=64,along=25",
    "spectra.1024:length=1000",
    "spectra.1024:length=1009",
    "spectra.1024:mode=stokes",
    "spectra.1024:bits=4",
    "spectra.1024:bits=16",
    "spectra.1024:channels=1",
    "spectra.8:length=3",
    "spectra.1048576:length=100000",
    "taps.batch:taps=1",
    "taps.batch:taps=11",
    "taps.batch:samples=2046",
    "taps.batch:iq=i8",
    "taps.call:samples=250000",
    NULL,
};
