// The design under test: 32 half-precision registers and FMADD Hd, Hn, Hm, Ha, one instruction a cycle.
// It rounds to nearest and always gives the default NaN, as a core does with FPCR.DN set.
module mac_unit (
    input  logic        clock,
    input  logic        round_twice,  // an injected fault: round to single precision first
    input  logic        load,
    input  logic [ 4:0] load_register,
    input  logic [15:0] load_value,
    input  logic        issue,
    input  logic [31:0] instruction,
    output logic [15:0] result,
    output logic [ 4:0] flags         // as in FPSR
);
  localparam logic [4:0] INVALID = 1, OVERFLOW = 4, UNDERFLOW = 8, INEXACT = 16;
  localparam logic [14:0] INFINITY = 15'h7c00;
  localparam logic [15:0] DEFAULT_NAN = 16'h7e00;

  // Magnitudes in units of 2^-48, in which every product and sum is exact.
  typedef logic [80:0] fixed_t;
  localparam int SUBNORMAL_BIT = 24, NORMAL_BIT = 34;

  function automatic fixed_t in_subnormal_units(logic [14:0] x);
    return x[14:10] == 0 ? fixed_t'(x) : fixed_t'({1'b1, x[9:0]}) << (x[14:10] - 1);
  endfunction

  function automatic int top_bit(fixed_t x);
    return $clog2(x + 1) - 1;
  endfunction

  // To the nearest multiple of 2^position, with ties to even.
  function automatic fixed_t round_at(fixed_t x, int position);
    fixed_t half = fixed_t'(1) << (position - 1);
    return (x + half - fixed_t'(!x[position])) >> position << position;
  endfunction

  function automatic logic [20:0] round_to_half(logic sign, fixed_t exact);
    fixed_t value = round_twice && top_bit(exact) > 23 ? round_at(exact, top_bit(exact) - 23) : exact;
    logic tiny = top_bit(exact) < NORMAL_BIT;
    int position = tiny ? SUBNORMAL_BIT : top_bit(exact) - 10;
    fixed_t rounded = round_at(value, position);
    int encoding = (position - SUBNORMAL_BIT) * 1024 + int'(rounded >> position);
    if (encoding >= int'(INFINITY)) return {OVERFLOW | INEXACT, sign, INFINITY};
    return {rounded == exact ? 5'd0 : tiny ? UNDERFLOW | INEXACT : INEXACT, sign, encoding[14:0]};
  endfunction

  function automatic logic signals(logic [14:0] x);
    return x > INFINITY && !x[9];
  endfunction

  // The flags and the value of a + n * m.
  function automatic logic [20:0] multiply_add(logic [15:0] a, logic [15:0] n, logic [15:0] m);
    logic sign = n[15] ^ m[15];
    logic infinite = n[14:0] == INFINITY || m[14:0] == INFINITY;
    fixed_t product = in_subnormal_units(n[14:0]) * in_subnormal_units(m[14:0]);
    fixed_t addend = in_subnormal_units(a[14:0]) << SUBNORMAL_BIT;
    if (signals(a[14:0]) || signals(n[14:0]) || signals(m[14:0]) || (infinite && product == 0))
      return {INVALID, DEFAULT_NAN};
    if (a[14:0] > INFINITY || n[14:0] > INFINITY || m[14:0] > INFINITY) return {5'd0, DEFAULT_NAN};
    if (infinite) return a == {!sign, INFINITY} ? {INVALID, DEFAULT_NAN} : {5'd0, sign, INFINITY};
    if (a[14:0] == INFINITY) return {5'd0, a};
    if (sign == a[15]) return round_to_half(sign, product + addend);
    if (product > addend) return round_to_half(sign, product - addend);
    return round_to_half(a[15] && product != addend, addend - product);
  endfunction

  logic [15:0] registers[32];
  logic [20:0] outcome;
  assign outcome = multiply_add(
      registers[instruction[14:10]], registers[instruction[9:5]], registers[instruction[20:16]]
  );

  always_ff @(posedge clock) begin
    if (load) registers[load_register] <= load_value;
    if (issue) begin
      registers[instruction[4:0]] <= outcome[15:0];
      {flags, result} <= outcome;
    end
  end
endmodule
