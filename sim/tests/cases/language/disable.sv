// `disable` leaves a block from inside, or ends it from elsewhere.
module t;
  int i;
  task patient;
    #100 $display("never");
  endtask
  initial begin
    begin : search
      for (i = 0; i < 10; i++) begin : round
        if (i < 3) disable round;
        if (i == 4) disable search;
        $display("visited %0d", i);
      end
    end
    fork : race
      #5 disable race;
      #9 $display("never");
    join
    patient;
    $display("back at %0d", $time);
  end
  initial #20 disable patient;
endmodule

// > visited 3
// > back at 20
