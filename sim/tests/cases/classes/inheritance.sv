interface class named;
  pure virtual function string name();
endclass

virtual class shape implements named;
  static int made;
  protected int sides;
  function new(int sides = 0);
    this.sides = sides;
    made++;
  endfunction
  pure virtual function int area();
  virtual function string name();
    return $sformatf("%0d sides", sides);
  endfunction
  function string kind();
    return "shape";
  endfunction
endclass

class rectangle extends shape(4);
  int width = 2, height = 3;
  virtual function int area();
    return width * height;
  endfunction
  extern function string kind();
endclass

function string rectangle::kind();
  return {"rectangle, a ", super.kind()};
endfunction

class square extends rectangle;
  function new(int side);
    super.new();
    {width, height} = {2{side}};
  endfunction
  function string name();
    return {"square of ", super.name()};
  endfunction
endclass

module t;
  initial begin
    automatic shape s = square::new(5);
    automatic rectangle r = new;
    automatic named n = s;
    automatic square q;
    // > 25 6 square of 4 sides 2
    $display("%0d %0d %s %0d", s.area(), r.area(), n.name(), shape::made);
    // > shape; rectangle, a shape
    $display("%s; %s", s.kind(), r.kind());
    // > 0 1
    $display("%0d %0d", $cast(q, r), q == null);
    // > 1 5
    if ($cast(q, n)) $display("%0d %0d", q == s, q.width);
  end
endmodule
