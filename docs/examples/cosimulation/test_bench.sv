// Gives the same random instructions to mac_unit and to halfstep, and compares them after each one.
module test_bench;
  import "DPI-C" function chandle model_create(input int fpcr);
  import "DPI-C" function void model_destroy(input chandle model);
  import "DPI-C" function void model_load(input chandle model, input int index, input shortint value);
  import "DPI-C" function shortint model_read(input chandle model, input int index);
  import "DPI-C" function int model_execute(input chandle model, input int instruction);
  import "DPI-C" function string model_disassemble(input chandle model, input int instruction);

  localparam int FPCR_DN = 1 << 25, INSTRUCTIONS = 100000;
  localparam logic [31:0] FMADD_HALF = 32'h1fc00000, REGISTER_FIELDS = 32'h001f7fff;

  logic clock = 0, round_twice, load = 0, issue = 0;
  logic [4:0] load_register, flags;
  logic [15:0] load_value, result;
  logic [31:0] instruction;
  chandle model;
  longint seed = 1;

  mac_unit unit (.*);

  // Unlike $urandom, this gives every simulator the same sequence.
  function automatic int random();
    seed = seed * 64'd6364136223846793005 + 64'd1442695040888963407;
    return seed[63:32];
  endfunction

  task automatic cycle();
    #1 clock = 1;
    #1 clock = 0;
    {load, issue} = 0;
  endtask

  task automatic load_both(logic [4:0] index);
    load = 1;
    load_register = index;
    load_value = 16'(random());
    model_load(model, int'(index), load_value);
    cycle();
  endtask

  function automatic shortint operand(int field);
    return model_read(model, int'(instruction[field+:5]));
  endfunction

  task automatic execute_both(int number);
    shortint n, m, a;
    int raised;
    issue = 1;
    instruction = FMADD_HALF | (random() & REGISTER_FIELDS);
    {n, m, a} = {operand(5), operand(16), operand(10)};
    raised = model_execute(model, instruction);
    cycle();
    if (result != operand(0) || int'(flags) != raised) begin
      $display("instruction %0d: %s with %h * %h + %h", number, model_disassemble(model, instruction), n, m, a);
      $display("  mac_unit: %h, flags %h", result, flags);
      $display("  halfstep: %h, flags %h", operand(0), raised[4:0]);
      $fatal(1, "mismatch");
    end
  endtask

  initial begin
    round_twice = $test$plusargs("round_twice") != 0;
    void'($value$plusargs("seed=%d", seed));
    model = model_create(FPCR_DN);
    if (model == null) $fatal(1, "out of memory");
    for (int index = 0; index < 32; index++) load_both(index[4:0]);
    for (int number = 1; number <= INSTRUCTIONS; number++) begin
      // Without fresh values, NaNs would soon fill the registers.
      repeat (3) load_both(5'(random()));
      execute_both(number);
    end
    $display("%0d instructions matched", INSTRUCTIONS);
    model_destroy(model);
    $finish;
  end
endmodule
