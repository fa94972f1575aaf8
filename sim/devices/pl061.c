/* A PL061 GPIO controller. Nothing outside drives its eight pins, so an input is low. */
#include "sim/devices/device.h"

/* DATA is a range: bits 2 to 9 of an offset say which pins the access concerns. */
enum { DATA_END = 0x400 };
enum { DIR = 0x400, IS = 0x404, IBE = 0x408, IEV = 0x40c, IE = 0x410 };
enum { RIS = 0x414, MIS = 0x418, IC = 0x41c, AFSEL = 0x420 };

typedef struct Gpio {
    uint8_t data, outputs;
    uint8_t senses_level, senses_both_edges, senses_high, unmasked, raised, hardware_controlled;
} Gpio;

static void reset(void *state)
{
    *(Gpio *)state = (Gpio){0};
}

static uint8_t high_pins(const Gpio *gpio)
{
    return gpio->data & gpio->outputs;
}

static bool interrupt_level(const void *state)
{
    const Gpio *gpio = state;
    return gpio->raised & gpio->unmasked;
}

/* Whether a register simply holds what is written. */
static bool is_setting(unsigned offset)
{
    return (offset >= DIR && offset <= IE) || offset == AFSEL;
}

static uint8_t *setting_at(Gpio *gpio, unsigned offset)
{
    switch (offset) {
    case DIR: return &gpio->outputs;
    case IS: return &gpio->senses_level;
    case IBE: return &gpio->senses_both_edges;
    case IEV: return &gpio->senses_high;
    case IE: return &gpio->unmasked;
    default: return &gpio->hardware_controlled;
    }
}

static uint32_t read_word(const DeviceContext *context, unsigned offset)
{
    Gpio *gpio = context->state;
    switch (offset) {
    case 0 ... DATA_END - 1: return high_pins(gpio) & offset >> 2;
    case RIS: return gpio->raised;
    case MIS: return gpio->raised & gpio->unmasked;
    default:
        return is_setting(offset) ? *setting_at(gpio, offset) : primecell_identification(0x00041061, offset);
    }
}

static void write_word(const DeviceContext *context, unsigned offset, uint32_t value, uint32_t mask)
{
    Gpio *gpio = context->state;
    if (!(mask & 1))
        return;
    if (offset < DATA_END)
        gpio->data ^= (gpio->data ^ value) & offset >> 2 & gpio->outputs;
    else if (offset == IC)
        gpio->raised &= ~value;
    else if (is_setting(offset))
        *setting_at(gpio, offset) = value;
    /* With no input that can change, only a low level can interrupt. */
    gpio->raised |= gpio->senses_level & ~gpio->senses_high & ~gpio->outputs;
}

const DeviceType pl061_device = {
    .state_size = sizeof(Gpio),
    .reset = reset,
    .read_word = read_word,
    .write_word = write_word,
    .interrupt_level = interrupt_level,
};

static void write_and_control_power(const DeviceContext *context, unsigned offset, uint32_t value,
                                    uint32_t mask)
{
    write_word(context, offset, value, mask);
    if (high_pins(context->state) & (1 << GPIO_PIN_POWER_OFF | 1 << GPIO_PIN_RESTART))
        context->bus->power_off(context->bus->context);
}

const DeviceType pl061_power_device = {
    .state_size = sizeof(Gpio),
    .reset = reset,
    .read_word = read_word,
    .write_word = write_and_control_power,
    .interrupt_level = interrupt_level,
};
