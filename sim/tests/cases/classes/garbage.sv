// Collections happen many times over, and keep all that a queue, a key, a local or a waiting thread can reach.
class node;
  int value;
  node next;
  function new(int value);
    this.value = value;
    next = this;
  endfunction
endclass

module t;
  node kept[$];
  bit keys[node];
  int sum;

  function automatic int churn(node held);
    repeat (20_000) begin
      node a = new(1), b = new(2);
      a.next = b;
      b.next = a;
    end
    return held.next.value;
  endfunction

  task automatic sleep();
    node held = new(1000);
    #1 sum += held.value;
  endtask

  initial sleep();
  initial begin
    kept.push_back(node::new(1));
    keys[node::new(10)] = 1;
    sum = churn(node::new(100));
    #2 foreach (keys[key]) sum += key.value + kept[0].value;
    // > 1111
    $display("%0d", sum);
  end
endmodule
