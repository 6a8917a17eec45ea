class node;
  int value;
  int history[$];
  node next;
endclass

module t;
  node a = new, b, c;
  int weights[node];
  initial begin
    a.value = 1;
    a.next = new;
    a.history = '{1, 2};
    b = new a;
    c = a;
    b.value = 2;
    b.history.push_back(3);
    b.next.value = 7;
    c.value += 10;
    // A shallow copy has its own properties, and shares the objects that they name.
    // > 11 2 2 3 7
    $display("%0d %0d %0d %0d %0d", a.value, b.value, a.history.size(), b.history.size(), a.next.value);
    weights[b] = 20;
    weights[a] = 10;
    weights[c]++;
    // > 11: 11
    // > 2: 20
    foreach (weights[key]) $display("%0d: %0d", key.value, weights[key]);
    // > '{value:'h7, history:'{}, next:null}
    $display("%p", a.next);
  end
endmodule
